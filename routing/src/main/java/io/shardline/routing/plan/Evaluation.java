package io.shardline.routing.plan;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.schema.Shard;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query over gathered rows. It reads no shard's tables, so any server can answer it.
 *
 * @param sql in the client's character set
 * @param change a write to one of the tables, which runs first; its errors and warnings are the query's
 * @param tables temporary tables in {@link #SCHEMA} that it reads
 * @param home a shard of the logical database that it belongs to
 * @param needsSchema whether it calls stored functions, and so must run in the schema of {@code home}
 * @param assignedVariables as in {@link Route.Read}, as is {@code countsFoundRows}
 */
public record Evaluation(
        byte[] sql,
        @Nullable Change change,
        List<Table> tables,
        Shard home,
        ReadMode reads,
        boolean needsSchema,
        List<String> assignedVariables,
        boolean countsFoundRows) {

    /** Every server has it. */
    public static final String SCHEMA = "_shardline";

    /** The sql_mode under which tables are made and filled: it lets every stored value be stored again. */
    public static final String LOAD_MODE = "ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO";

    /** About the most that the tables of one evaluation keep in the server's memory. */
    public static final long MAX_MEMORY_BYTES = 128L << 20;

    /** A column of the result, as the logical tables would give it. */
    public ColumnDefinition withLogicalNames(ColumnDefinition column, Charset encoding) {
        String origin = new String(column.originalTable(), encoding);
        for (Table table : tables) {
            if (table.name().equals(origin)) {
                return table.withLogicalNames(column, encoding);
            }
        }
        return column;
    }

    /**
     * A write, in the client's character set.
     *
     * @param rowsBefore what to add to the row numbers in its messages, if it is one batch of a longer statement
     */
    public record Change(byte[] sql, long rowsBefore) {}

    /** A temporary table. Its SQL is for a utf8mb4 connection in UTC, under {@link #LOAD_MODE}. */
    public interface Table {
        /** ASCII, and in no need of quotes. */
        String name();

        /** The name that messages show. */
        String logicalName();

        byte[] create();

        /** Whether it is worth emptying for a later evaluation. Tables of that name then all have one definition. */
        boolean isReusable();

        /** The size of its rows, as they are stored. */
        long bytes();

        /**
         * The statements that fill it. Iterating blocks as reading its rows does.
         *
         * @param maxBytes the length that no statement exceeds
         * @param timeZone SQL for the zone in which the rows were read
         */
        Iterator<Load> loads(int maxBytes, String timeZone);

        /** A result column that comes from this table, as the logical table would give it. */
        ColumnDefinition withLogicalNames(ColumnDefinition column, Charset encoding);
    }

    /**
     * One statement that fills or checks a table.
     *
     * @param warnings how many it gives if every value arrives unchanged
     * @param objection what any other number means
     */
    public record Load(byte[] sql, int warnings, String objection) {}
}
