package io.shardline.migration.table;

import org.jspecify.annotations.Nullable;

/** The keys above {@code after}, up to and including {@code through}, in the server's order. A null bound is open. */
public record KeyRange(@Nullable Row after, @Nullable Row through) {
    /** A condition on these NOT NULL columns. Servers do not plan {@code (a, b) > (1, 2)} as a range, so it is spelled out. */
    public String condition(Columns key) {
        return (after == null ? "TRUE" : beyond(key, after, 0, ">", ">"))
                + (through == null ? "" : " AND " + beyond(key, through, 0, "<", "<="));
    }

    private static String beyond(Columns key, Row bound, int column, String strictly, String atLast) {
        if (column == key.list().size() - 1) {
            return key.comparison(column, atLast, bound);
        }
        return "(" + key.comparison(column, strictly, bound) + " OR " + key.comparison(column, "=", bound) + " AND "
                + beyond(key, bound, column + 1, strictly, atLast) + ")";
    }
}
