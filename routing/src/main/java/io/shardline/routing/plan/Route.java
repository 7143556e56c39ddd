package io.shardline.routing.plan;

import io.shardline.config.ReadMode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.load.LoadStatement;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.merge.Pipeline;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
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
     * @param byUniqueKey null unless the one statement only reads one table's row by a unique key, and so is brief
     */
    record Read(
            List<ShardStatement> statements,
            @Nullable Merge merge,
            ReadMode reads,
            boolean locking,
            boolean usesClock,
            List<String> assignedVariables,
            boolean countsFoundRows,
            @Nullable KeyRead byUniqueKey)
            implements Route {

        /** The rows of some statements, in no order. */
        public static Read concatenated(List<ShardStatement> statements, ReadMode reads, boolean locking) {
            Merge merge = statements.size() == 1 ? null : Pipeline.CONCATENATION.bind(Limit.NONE, 0);
            return new Read(statements, merge, reads, locking, false, List.of(), false, null);
        }

        /** A statement of the proxy's own, made for this one of a client's, that reads a row by a unique key. */
        public static Read ofOneRow(ShardStatement statement, ReadMode reads, Tokens madeFor) {
            return new Read(
                    List.of(statement), null, reads, false, false, List.of(), false, new KeyRead(madeFor, new int[0]));
        }

        /** Reads whose answer must come from the primaries, such as metadata. */
        public static Read onPrimary(List<ShardStatement> statements, @Nullable Merge merge) {
            return new Read(statements, merge, ReadMode.PRIMARY, false, false, List.of(), false, null);
        }
    }

    /**
     * Statements that change rows, all or none.
     *
     * @param copies whether each statement writes one copy of the same rows, so that only the first one's counts matter
     * @param generatedId the first id that the proxy generated, or 0
     * @param pinsServer whether triggers or stored functions may write other tables of the server
     * @param serverIds whether a row may take its id from the server's own counter, which then gives LAST_INSERT_ID()
     * @param upkeep statements whose counts and warnings do not matter; on each server they run last, in order
     */
    record Write(
            List<ShardStatement> statements,
            boolean copies,
            long generatedId,
            @Nullable ExplicitIds explicitIds,
            boolean pinsServer,
            boolean serverIds,
            List<ShardStatement> upkeep,
            WriteReply reply)
            implements Route {

        /** A write that the client hears nothing of, unless it fails. */
        public static Write upkeepOnly(List<ShardStatement> upkeep) {
            return new Write(List.of(), false, 0, null, false, false, upkeep, WriteReply.PLAIN);
        }

        public Write withUpkeep(List<ShardStatement> others) {
            return new Write(statements, copies, generatedId, explicitIds, pinsServer, serverIds, others, reply);
        }
    }

    /**
     * A query whose rows the proxy needs in order to go on. It must bound its own result, with a LIMIT that also
     * overrides sql_select_limit.
     *
     * @param purpose what the rows are for, as EXPLAIN ROUTE says it
     */
    record Fetch(Read read, String purpose, Function<List<List<byte @Nullable []>>, Route> next) implements Route {
        /** The rows of some statements, in no order. */
        public static Fetch of(
                List<ShardStatement> statements,
                ReadMode reads,
                boolean locking,
                String purpose,
                Function<List<List<byte @Nullable []>>, Route> next) {
            return new Fetch(Read.concatenated(statements, reads, locking), purpose, next);
        }
    }

    /** Steps that run in one transaction. If one fails or throws, all are undone. */
    record Atomic(Route first) implements Route {}

    /**
     * A query on logical tables, which is routed like a client's. Its rows are {@linkplain Stored stored}.
     *
     * @param unbounded whether its rows are exempt from the gather budget
     */
    record Query(Tokens statement, String purpose, boolean unbounded, Function<StoredRows, Route> next)
            implements Route {}

    /** Several queries, none of which depends on another's rows. */
    record Queries(List<Tokens> statements, String purpose, Function<List<StoredRows>, Route> next) implements Route {}

    /**
     * A route whose rows the proxy keeps until the statement ends. Text comes in its own character set, and FLOAT with all
     * its digits.
     * sql_select_limit does not apply, and only its warnings reach the session.
     *
     * <p>Once a statement has stored more than a few rows, its continuations run on a worker, and so may block.
     */
    record Stored(Route source, String purpose, Function<StoredRows, Route> next) implements Route {}

    /**
     * A route that may turn out to be unable to answer. If it fails as unsupported across shards before its result has
     * begun, nothing of it is kept and the other is taken.
     */
    record Attempt(Route first, Supplier<Route> otherwise) implements Route {}

    /** A query that is answered by the other route if the first gives no row. */
    record UnlessEmpty(Route first, Supplier<Route> otherwise) implements Route {}

    /**
     * Like {@link Stored}, but read from the primaries outside the session's transaction, whose snapshot it does not start.
     *
     * @param uncommitted whether it is to see changes that are not committed
     */
    record Aside(Read read, boolean uncommitted, String purpose, Function<StoredRows, Route> next) implements Route {}

    /** A query over gathered rows, which one server answers. */
    record Evaluate(Evaluation evaluation) implements Route {}

    /** A statement on logical tables, whose reply is this one's. */
    record Instead(Tokens statement) implements Route {}

    /**
     * Steps that read these tables from one snapshot per server.
     *
     * @param locking whether they lock rows or may write, and so need a transaction
     * @param usesClock whether all of them must be given one timestamp
     */
    record Together(List<LogicalTable> tables, ReadMode reads, boolean locking, boolean usesClock, Route first)
            implements Route {}

    /**
     * A write to logical tables, and the step that follows it. Only inside {@link Atomic}.
     *
     * @param reported whether its warnings are the statement's
     */
    record Change(Tokens statement, boolean reported, Function<Changed, Route> next) implements Route {}

    /** Like {@link Change}, for a write that is routed already. */
    record Applied(Route write, boolean reported, Function<Changed, Route> next) implements Route {}

    /**
     * Ends the steps of a write.
     *
     * @param generatedId what LAST_INSERT_ID() is to give, or 0 to leave it
     * @param info the reply's text, given the number of the statement's warnings
     */
    record Done(long affectedRows, long insertId, long generatedId, LongFunction<String> info) implements Route {}

    /**
     * Inserts the rows of a file that the client sends. Only inside {@link Atomic}.
     *
     * @param charset the file's, as the server names it
     */
    record Load(LoadStatement statement, String charset) implements Route {}

    /** A write that can be routed once it has {@code count} consecutive ids. */
    record NeedsIds(LogicalTable table, int count, LongFunction<Route> withFirstId) implements Route {}

    /**
     * A schema change. With no statements there is nothing to do.
     *
     * @param tables the logical tables that it creates, changes or drops
     * @param needsEmptyTable whether it calls for a new global index, which rows that exist would be missing from
     * @param sweep writes that follow it, in a transaction of their own
     */
    record Ddl(
            String database,
            List<String> tables,
            List<ShardStatement> statements,
            boolean needsEmptyTable,
            List<ShardStatement> sweep)
            implements Route {

        public Ddl(String database, List<String> tables, List<ShardStatement> statements) {
            this(database, tables, statements, false, List.of());
        }
    }

    /** Work on the schema that goes beyond one change. */
    record Schema(SchemaTask task) implements Route {}

    /** A result that the proxy gives by itself. */
    record Rows(List<String> names, List<List<@Nullable String>> rows) implements Route {}
}
