package io.shardline.routing.load;

import java.util.stream.Stream;

/**
 * The FIELDS, LINES and IGNORE clauses of a LOAD DATA. An empty string is never found in the file.
 *
 * @param enclosure one byte at most
 * @param escape one byte at most
 */
public record FileFormat(
        byte[] fieldEnd, byte[] enclosure, byte[] escape, byte[] linePrefix, byte[] lineEnd, long ignoredLines) {

    boolean isAscii() {
        return Stream.of(fieldEnd, enclosure, escape, linePrefix, lineEnd).allMatch(FieldLiterals::isAscii);
    }
}
