package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;

/** How the server does arithmetic on a column. */
enum NumberKind {
    EXACT,
    APPROXIMATE,
    OTHER;

    static NumberKind of(ColumnDefinition column) {
        return switch (column.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG, DECIMAL, NEWDECIMAL, NULL -> EXACT;
            case FLOAT, DOUBLE -> APPROXIMATE;
            default -> OTHER;
        };
    }
}
