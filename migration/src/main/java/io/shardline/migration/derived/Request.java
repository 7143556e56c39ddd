package io.shardline.migration.derived;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * What an operator asks of the maintainer.
 *
 * @param days null for all rows
 */
public record Request(String table, Kind kind, @Nullable Days days) {
    public enum Kind {
        /** Makes the table equal to its SELECT. */
        REFRESH,
        /** Counts the rows that differ. */
        VERIFY,
        /** Counts them and puts them right. */
        REPAIR
    }

    /**
     * The rows whose column lies in these days, both included.
     *
     * @param column null for the table's obvious date column
     */
    public record Days(@Nullable String column, LocalDate first, LocalDate last) {}
}
