package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Distribution;
import io.shardline.routing.analysis.KeyAssignment;
import io.shardline.routing.analysis.KeyedTable;
import io.shardline.routing.analysis.KeyedWrite;
import io.shardline.routing.analysis.LockQuery;
import io.shardline.routing.analysis.Write;
import io.shardline.routing.index.IndexUpkeep;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.rewrite.Target;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a {@link KeyedWrite}: lock and read the rows, run the statement on just those, read what became of
 * them, and change the indexes' entries by the difference.
 *
 * @param lock the plan of its {@link LockQuery}
 */
record KeyedWritePlan(Write write, KeyedWrite keyed, ReadPlan lock) {
    /** The locked rows of one table, by physical table. */
    private record Locked(KeyedTable table, Map<Integer, List<RowImage>> rows) {}

    Route route(Execution execution) {
        Route query = lock.bind(keyed.lockQuery().of(execution.tokens(), execution::token), execution.session());
        return new Route.Atomic(fetching(query, result -> change(execution, locked(result, execution))));
    }

    /** Has the proxy keep the rows of a query, which may begin with a lookup. */
    private Route fetching(Route query, Function<List<List<byte @Nullable []>>, Route> next) {
        String purpose =
                "write these rows by their key" + (keyed.keepsIndexes() ? ", and change their index entries" : "");
        return query instanceof Route.Fetch lookup
                ? new Route.Fetch(
                        lookup.read(),
                        lookup.purpose() + "; lock the rows; " + purpose,
                        entries -> fetching(lookup.next().apply(entries), next))
                : new Route.Fetch((Route.Read) query, purpose, next);
    }

    private List<Locked> locked(List<List<byte @Nullable []>> result, Execution execution) {
        if (result.size() > LockQuery.MAX_ROWS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("it matches over " + LockQuery.MAX_ROWS
                    + " rows, each of which the proxy must hold; repeat it with a smaller LIMIT");
        }
        List<Locked> locked = new ArrayList<>();
        int offset = 0;
        for (KeyedTable table : keyed.tables()) {
            locked.add(new Locked(
                    table, table.rowsIn(result, offset, execution.tokens().dialect())));
            offset += table.columns().columns().size();
        }
        return locked;
    }

    private Route change(Execution execution, List<Locked> locked) {
        for (KeyAssignment assignment : keyed.keyAssignments()) {
            locked.stream()
                    .filter(each -> each.table().table().equals(assignment.table()))
                    .forEach(each -> assignment.requireSame(flat(each.rows()), execution));
        }
        Distribution.Targets targets = write.targets(execution, holding(locked));
        List<ShardStatement> statements = new ArrayList<>();
        for (Target target : targets.all()) {
            ShardSql sql = new ShardSql(write.dispatch().edits(), execution, target);
            keyed.write(
                    sql, locked.stream().map(each -> condition(each, target)).toList());
            statements.add(write.dispatch().statement(sql.toBytes(), target, targets.keySlot()));
        }
        Route.Write change = write.route(statements);
        Dialect dialect = execution.tokens().dialect();
        if (!keyed.keepsIndexes()
                || locked.stream().allMatch(each -> each.rows().isEmpty())) {
            return change;
        }
        if (keyed.removesAll()) {
            return change.withUpkeep(upkeep(locked.get(0), Map.of(), dialect));
        }
        return new Route.Then(change, affected -> readAgain(locked, List.of(), dialect));
    }

    /** The driving table's physical tables on which the statement has anything to do; null if that is not known. */
    private static @Nullable BitSet holding(List<Locked> locked) {
        for (Locked each : locked) {
            if (each.table().driven() && !each.table().optional()) {
                BitSet tables = new BitSet();
                each.rows().keySet().forEach(tables::set);
                return tables;
            }
        }
        return null;
    }

    private String condition(Locked locked, Target target) {
        KeyedTable table = locked.table();
        int physical = table.table().physicalTables().indexOf(target.tables().get(table.number()));
        return table.only(locked.rows().getOrDefault(physical, List.of()), keyed.joins());
    }

    /** Reads the remaining tables' rows in turn, and ends with the upkeep of all. */
    private static Route readAgain(List<Locked> remaining, List<ShardStatement> upkeep, Dialect dialect) {
        if (remaining.isEmpty()) {
            return Route.Write.upkeepOnly(upkeep);
        }
        Locked first = remaining.get(0);
        List<Locked> rest = remaining.subList(1, remaining.size());
        if (first.rows().isEmpty()) {
            return readAgain(rest, upkeep, dialect);
        }
        List<ShardStatement> queries = first.table().readAgain(first.rows(), dialect);
        return Route.Fetch.of(queries, ReadMode.PRIMARY, true, "change their index entries", result -> {
            List<ShardStatement> all = new ArrayList<>(upkeep);
            all.addAll(upkeep(first, first.table().rowsIn(result, 0, dialect), dialect));
            return readAgain(rest, all, dialect);
        });
    }

    private static List<ShardStatement> upkeep(Locked before, Map<Integer, List<RowImage>> after, Dialect dialect) {
        return IndexUpkeep.changes(before.table().table(), flat(before.rows()), flat(after), dialect);
    }

    private static List<RowImage> flat(Map<Integer, List<RowImage>> rows) {
        return rows.values().stream().flatMap(List::stream).toList();
    }
}
