package io.shardline.routing.model;

/** A run of the client's tokens that the canonical text shows as one placeholder, with or without arguments. */
record Atom(Kind kind, Span span) {
    enum Kind {
        /** A column, table or alias, with its qualifiers. */
        NAME,
        STAR,
        CONSTANT,
        CONSTANT_LIST,
        CALL,
        OPAQUE
    }
}
