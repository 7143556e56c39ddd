package io.shardline.routing.write;

import com.google.common.collect.Lists;
import io.shardline.config.ReadMode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.index.IndexUpkeep;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.transfer.Counts;
import io.shardline.routing.transfer.PhysicalText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Deletes or updates rows where they lie, with one statement for each physical table, and mends their index entries. */
final class InPlace {
    private final ChangedTable target;
    private final Execution execution;
    private final Dialect dialect;
    private final Span returning;

    InPlace(ChangedTable target, Execution execution, Span returning) {
        this.target = target;
        this.execution = execution;
        this.dialect = execution.tokens().dialect();
        this.returning = returning;
    }

    Route write(List<FoundRow> batch, boolean changesEntries, Outcome outcome) {
        List<ShardStatement> statements = new ArrayList<>();
        for (List<FoundRow> rows :
                target.ordered && !returning.isEmpty() ? Batches.runs(batch) : Batches.byTable(batch)) {
            String selection = target.identity.matching(rows) + order(rows, batch);
            for (PhysicalTable physical : target.holders(rows.get(0).table())) {
                statements.add(finish(begin(physical, rows).text(" WHERE " + selection), physical));
            }
        }
        Route.Write write = writeOf(statements);
        List<RowImage> before = Lists.transform(batch, FoundRow::image);
        if (changesEntries && target.deletes && !target.ignores) {
            return new Route.Applied(
                    write.withUpkeep(IndexUpkeep.changes(target.table, before, List.of(), dialect)),
                    true,
                    changed -> count(changed, outcome));
        }
        return new Route.Applied(
                write,
                true,
                changed -> changesEntries ? mend(batch, () -> count(changed, outcome)) : count(changed, outcome));
    }

    private Route count(Changed changed, Outcome outcome) {
        long[] counts = Counts.of(changed.info());
        return outcome.after(counts[0], target.deletes ? changed.affectedRows() : counts[1]);
    }

    private String order(List<FoundRow> rows, List<FoundRow> batch) {
        if (!target.identity.unique()) {
            return twinOrder(target, rows);
        }
        boolean matters = rows.size() > 1 && target.ordered;
        // The LIMIT satisfies sql_safe_updates where no index serves a digest.
        return (matters ? " ORDER BY " + target.identity.position(rows, batch) : "") + " LIMIT " + rows.size();
    }

    /** The query sorts rows that are alike together, so only the last of them can have been left out in part. */
    static String twinOrder(ChangedTable target, List<FoundRow> rows) {
        String digest = target.identity.digest("");
        return target.splitsTwins
                ? " ORDER BY " + digest + " = " + rows.get(rows.size() - 1).identity() + ", " + digest + " LIMIT "
                        + rows.size()
                : " LIMIT " + Long.MAX_VALUE;
    }

    /** The statement on no row, for the errors and the result's columns that a server gives all the same. */
    Route ofNoRow() {
        PhysicalTable physical = target.table.physicalTables().get(0);
        if (returning.isEmpty()) {
            return writeOf(List.of(statement(begin(physical, List.of()).text(" WHERE FALSE LIMIT 1"), physical)));
        }
        // A DELETE that cannot match gives no result at all.
        Splice sql = new Splice(execution.tokens(), execution.session()).text("SELECT");
        Span clause = execution.span(returning);
        PhysicalText.copy(sql, execution.tokens(), clause.from() + 1, clause.to(), physical);
        return writeOf(List.of(statement(sql.text(" FROM").table(physical).text(" LIMIT 0"), physical)));
    }

    /** A statement that changes nothing, and that fails under sql_safe_updates unless the client's conditions use a key. */
    Route safetyProbe() {
        PhysicalTable physical = target.table.physicalTables().get(0);
        Splice sql = begin(physical, List.of()).text(" WHERE RAND() < 0");
        target.ownConditions.forEach(condition -> condition.write(sql.text(" AND "), execution));
        return Route.Write.upkeepOnly(List.of(statement(sql, physical)));
    }

    private Splice begin(PhysicalTable physical, List<FoundRow> rows) {
        Splice sql = new Splice(execution.tokens(), execution.session())
                .text((target.deletes ? "DELETE" : "UPDATE") + (target.ignores ? " IGNORE" : ""));
        if (target.deletes) {
            return sql.text(" FROM").table(physical);
        }
        return set(sql.table(physical), target, execution, fetched -> {
            if (rows.isEmpty()) {
                return "NULL";
            }
            String value = target.identity.choice(rows, row -> row.values().get(fetched));
            if (!target.identity.unique() && target.losesIdentityEarly(target.settings) && value.startsWith("CASE")) {
                throw target.withoutKey("if it sets a column that it reads and then others from another table");
            }
            return value;
        });
    }

    /** Adds the SET clause, given the SQL for each fetched value by its number. */
    static Splice set(Splice sql, ChangedTable target, Execution execution, IntFunction<String> fetched) {
        String separator = " SET ";
        int number = 0;
        for (Setting setting : target.settings) {
            sql.text(separator).name(setting.column().name()).text(" = ");
            if (setting.fetched()) {
                sql.text(fetched.apply(number++));
            } else {
                setting.value().write(sql, execution);
            }
            separator = ", ";
        }
        return sql;
    }

    private ShardStatement finish(Splice sql, PhysicalTable physical) {
        Span clause = execution.span(returning);
        PhysicalText.copy(sql, execution.tokens(), clause.from(), clause.to(), physical);
        return statement(sql, physical);
    }

    private static ShardStatement statement(Splice sql, PhysicalTable physical) {
        return new ShardStatement(physical.shard(), sql.toBytes(), List.of(physical), ShardStatement.NO_KEY, false);
    }

    private Route.Write writeOf(List<ShardStatement> statements) {
        return new Route.Write(
                statements,
                target.table.isBroadcast(),
                0,
                null,
                target.table.isUnsharded(),
                false,
                List.of(),
                new WriteReply(List.of(), List.of(), !returning.isEmpty()));
    }

    /** Reads what has become of the rows, and changes their entries by the difference. */
    private Route mend(List<FoundRow> batch, Supplier<Route> next) {
        List<ShardStatement> queries = new ArrayList<>();
        for (List<FoundRow> rows : Batches.byTable(batch)) {
            PhysicalTable physical = target.holders(rows.get(0).table()).get(0);
            String sql = Entries.query(
                    target.image.selectList(null), Entries.nameOf(physical), target.identity.matching(rows), true);
            queries.add(Entries.statement(physical, sql, ShardStatement.NO_KEY, dialect));
        }
        return Route.Fetch.of(queries, ReadMode.PRIMARY, true, "change their index entries", rows -> {
            List<ShardStatement> upkeep = IndexUpkeep.changes(
                    target.table,
                    Lists.transform(batch, FoundRow::image),
                    rows.stream().map(target.image::read).toList(),
                    dialect);
            return upkeep.isEmpty()
                    ? next.get()
                    : new Route.Applied(Route.Write.upkeepOnly(upkeep), false, mended -> next.get());
        });
    }
}
