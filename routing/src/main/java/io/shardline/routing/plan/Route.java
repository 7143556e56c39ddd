package io.shardline.routing.plan;

import io.shardline.config.ReadMode;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** What the server must do for one execution of a statement. */
public sealed interface Route {
    /**
     * A query, a DO or an EXPLAIN.
     *
     * @param merge null when there is exactly one statement, whose reply is relayed
     * @param usesClock whether all shards must be given one timestamp
     * @param assignedVariables user variables that the one statement sets, by {@code :=} or INTO
     * @param countsFoundRows whether the one statement has SQL_CALC_FOUND_ROWS, so FOUND_ROWS() is the backend's
     * @param byUniqueKey whether the one statement only reads one table's row by a unique key, and so is brief
     */
    record Read(
            List<ShardStatement> statements,
            @Nullable Merge merge,
            ReadMode reads,
            boolean locking,
            boolean usesClock,
            List<String> assignedVariables,
            boolean countsFoundRows,
            boolean byUniqueKey)
            implements Route {

        /** Reads whose answer must come from the primaries, such as metadata. */
        public static Read onPrimary(List<ShardStatement> statements, @Nullable Merge merge) {
            return new Read(statements, merge, ReadMode.PRIMARY, false, false, List.of(), false, false);
        }
    }

    /**
     * Statements that change rows, all or none.
     *
     * @param copies whether each statement writes one copy of the same rows, so that only the first one's counts matter
     * @param generatedId the first id that the proxy generated, or 0
     * @param pinsServer whether triggers or stored functions may write other tables of the server
     * @param serverIds whether a row may take its id from the server's own counter, which then gives LAST_INSERT_ID()
     */
    record Write(
            List<ShardStatement> statements,
            boolean copies,
            long generatedId,
            @Nullable ExplicitIds explicitIds,
            boolean pinsServer,
            boolean serverIds)
            implements Route {}

    /** A write that can be routed once it has {@code count} consecutive ids. */
    record NeedsIds(LogicalTable table, int count, LongFunction<Route> withFirstId) implements Route {}

    /**
     * A schema change. With no statements there is nothing to do.
     *
     * @param tables the logical tables that it creates, changes or drops
     */
    record Ddl(String database, List<String> tables, List<ShardStatement> statements) implements Route {}

    /** A result that the proxy gives by itself. */
    record Rows(List<String> names, List<List<@Nullable String>> rows) implements Route {}
}
