package io.shardline.routing.control;

import io.shardline.routing.lex.SystemVariable;

/** One item of a SET statement. Ranges are token indexes, with the end excluded. */
public sealed interface Assignment {
    /** NAMES or CHARACTER SET; the range covers the whole item. */
    record Names(int from, int to) implements Assignment {}

    /** The range covers the value. */
    record OfUserVariable(String name, int from, int to) implements Assignment {}

    /** The range covers the value. The scope is IMPLICIT only for the spelling {@code @@name}. */
    record OfSystemVariable(SystemVariable variable, int from, int to) implements Assignment {}

    int from();

    int to();
}
