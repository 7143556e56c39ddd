package io.shardline.routing.plan;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.Topology;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Work on tables' definitions or storage that is more than one {@link Route.Ddl}. */
public sealed interface SchemaTask {
    /**
     * CREATE TABLE ... SELECT.
     *
     * @param probe statements for one shard, of which the last creates the empty temporary table {@code probeName}, which has the query's columns
     * @param steps given that table's SHOW CREATE TABLE
     */
    record CreateAs(List<ShardStatement> probe, String probeName, boolean temporary, Function<String, Filling> steps)
            implements SchemaTask {}

    /** Logical statements that make a table and fill it, and the one that removes it if its rows are refused. */
    record Filling(Tokens create, Tokens insert, Tokens drop) {}

    /**
     * ANALYZE TABLE and its kin.
     *
     * @param commits whether it ends the transaction, rather than read in it
     * @param summary given the rows of each statement
     */
    record Maintain(
            List<ShardStatement> statements,
            boolean commits,
            Function<List<List<List<@Nullable String>>>, Table> summary)
            implements SchemaTask {}

    /** A result that is made from a fresh reading of every server's definitions. */
    record Survey(Function<Topology, Table> report) implements SchemaTask {}

    /** A result; the last {@code numbers} of its columns are numeric. */
    record Table(List<String> names, int numbers, List<List<@Nullable String>> rows) {}
}
