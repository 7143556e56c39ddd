package io.shardline.migration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.shardline.catalog.flavor.FilePosition;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.stream.Collectors;

/** A place in the binary log of the node with this {@code server_id}. It means nothing on another node. */
public record Position(long node, String file, long offset) {
    /** The stored form of each server's position, on one line. */
    public static String text(Map<String, Position> positions) {
        return positions.entrySet().stream()
                .map(each -> URLEncoder.encode(each.getKey(), UTF_8) + ":" + each.getValue().node + ":"
                        + URLEncoder.encode(each.getValue().file, UTF_8) + ":" + each.getValue().offset)
                .sorted()
                .collect(Collectors.joining(","));
    }

    public static Map<String, Position> parseAll(String text) {
        return Splitter.on(',')
                .omitEmptyStrings()
                .splitToStream(text)
                .map(Splitter.on(':')::splitToList)
                .collect(Collectors.toMap(
                        fields -> URLDecoder.decode(fields.get(0), UTF_8),
                        fields -> new Position(
                                Long.parseLong(fields.get(1)),
                                URLDecoder.decode(fields.get(2), UTF_8),
                                Long.parseLong(fields.get(3)))));
    }

    public boolean covers(Position other) {
        return node == other.node
                && (file.equals(other.file)
                        ? offset >= other.offset
                        : FilePosition.of(file, offset).covers(FilePosition.of(other.file, other.offset)));
    }

    Position at(long otherOffset) {
        return new Position(node, file, otherOffset);
    }
}
