package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.rewrite.ShardSql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;

/**
 * An UPDATE or DELETE that first locks its rows and then writes only those, because the proxy must know them: to keep
 * global indexes, to see that their shard keys stay as they are, or to apply a LIMIT across shards.
 *
 * @param keepsIndexes whether it changes entries
 * @param removesAll whether it is certain to delete exactly the rows that it locked
 * @param length the planned statement's count of tokens
 */
public record KeyedWrite(
        List<KeyedTable> tables,
        LockQuery lockQuery,
        Span where,
        int length,
        boolean keepsIndexes,
        List<KeyAssignment> keyAssignments,
        boolean removesAll,
        boolean limited,
        boolean joins) {

    static KeyedWrite of(
            Statement.Change statement,
            Analysis analysis,
            Collection<TableUse> uses,
            Predicate<SourceColumn> changes,
            boolean keepsIndexes,
            List<KeyAssignment> keyAssignments) {
        List<KeyedTable> tables = new ArrayList<>();
        for (TableUse use : uses) {
            KeyedTable table = KeyedTable.of(use, changes, analysis.colocation.isDriven(use));
            if (table == null) {
                throw ErrorCode.UNSUPPORTED.exception(
                        "this write to '" + use.table().name()
                                + "', whose rows must be locked first, without a primary key that it leaves unchanged");
            }
            if (tables.stream().anyMatch(other -> other.table().equals(use.table()))) {
                throw ErrorCode.UNSUPPORTED.exception(
                        "changing '" + use.table().name() + "', whose rows must be locked first, under two aliases");
            }
            tables.add(table);
        }
        Tokens tokens = analysis.tokens;
        boolean deletes = statement instanceof Statement.Delete;
        boolean joins = analysis.top.relation().sources().size() > 1
                || (statement instanceof Statement.Delete delete
                        && !delete.targets().isEmpty());
        // The condition is evaluated twice, and must give the same both times.
        boolean repeatable =
                analysis.names.blocks.size() == 1 && !analysis.traits().usesClock() && !analysis.callsStoredFunction();
        return new KeyedWrite(
                tables,
                new LockQuery(statement, tables, tokens),
                statement.selection().where(),
                tokens.count(),
                keepsIndexes,
                List.copyOf(keyAssignments),
                deletes && !joins && repeatable && !StatementReader.ignoresErrors(tokens),
                statement.query().limit() != null,
                joins);
    }

    /** Whether the rows are needed even where they all lie in one physical table. */
    public boolean alwaysNeeded() {
        return keepsIndexes || !keyAssignments.isEmpty();
    }

    /** Writes the client's statement with further conditions. */
    public void write(ShardSql sql, List<String> conditions) {
        sql.copy(new Span(0, where.from())).text(" WHERE ");
        if (!where.isEmpty()) {
            sql.text("(").copy(new Span(where.from() + 1, where.to())).text(") AND ");
        }
        // As a sum the keys use no index, so the server plans the statement, and judges it under sql_safe_updates, as
        // it would the client's. With LIMIT they must, or a shard with few of the rows would read on to its end.
        sql.text(String.join(limited ? " AND " : " + 0 AND ", conditions) + (limited ? " " : " + 0 "))
                .copy(new Span(where.to(), length));
    }
}
