package io.shardline.routing.analysis;

import io.shardline.config.ReadMode;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks a global index which physical tables hold a statement's rows. The statement itself stays as it is. Immutable.
 *
 * <p>A write or a locking read locks the entries, so it sees the latest and holds them. A plain read sees entries and
 * rows in snapshots of different servers, which may disagree. So it asks every shard after all when a unique value
 * has no entry. The entry may also be out of date by the time that its row is read. A query for one row is then empty,
 * and is repeated on all shards. Any other checks that the rows are where the entries say, in the snapshots that it
 * then reads; within a transaction, whose snapshots may be far apart, it does not use an index that is not unique.
 */
public final class IndexLookup {
    /** With more entries than this, the rows are probably everywhere. */
    private static final int MAX_ENTRIES = 200;

    private final Placement placement;
    private final List<PhysicalTable> tables;
    private final GlobalIndex index;
    private final List<KeyFilter> values;
    private final ShardPruner driver;
    private final String locking;
    private final IndexedColumns placing;
    private final List<LogicalTable> read;
    private final boolean oneRow;
    private final boolean usesClock;
    /** Then one snapshot shows both entries and rows. */
    private final boolean onOneServer;

    private IndexLookup(
            Analysis analysis,
            TableUse use,
            GlobalIndex index,
            List<KeyFilter> values,
            ShardPruner driver,
            String locking) {
        this.placement = use.placement();
        this.tables = use.table().physicalTables();
        this.index = index;
        this.values = values;
        this.driver = driver;
        this.locking = locking;
        this.read = analysis.names.uses.stream().map(TableUse::table).distinct().toList();
        this.oneRow = locking.isEmpty() && analysis.readsByUniqueKey();
        this.usesClock = analysis.traits().usesClock();
        this.onOneServer = Stream.concat(tables.stream(), index.physicalTables().stream())
                        .map(table -> table.shard().server())
                        .distinct()
                        .count()
                == 1;
        this.placing = new IndexedColumns(use.keyColumns().stream()
                .map(column -> Objects.requireNonNull(column.schema()))
                .toList());
    }

    static @Nullable IndexLookup find(Analysis analysis, boolean writes) {
        TableUse driving = analysis.colocation.driver();
        String locking = writes ? " FOR UPDATE" : lockingOf(analysis);
        if (driving == null || locking == null) {
            return null;
        }
        Facts facts = analysis.colocation.factsAbout(driving);
        ShardPruner driver = new ShardPruner(driving.placement(), KeyFilter.of(driving, facts));
        List<IndexLookup> usable = new ArrayList<>();
        for (TableUse use : analysis.names.uses) {
            if (!driver.hasPoint() && analysis.colocation.isInStep(use) && sharesKey(use, driving, facts)) {
                for (GlobalIndex index : use.table().completeIndexes()) {
                    List<KeyFilter> values = valuesOf(KeyFilter.of(use, use.columns(index.columns()), facts), index);
                    if (values.size() == index.columns().size()) {
                        usable.add(new IndexLookup(analysis, use, index, values, driver, locking));
                    }
                }
            }
        }
        return usable.stream()
                .min(Comparator.comparing(lookup -> !lookup.index.unique()))
                .orElse(null);
    }

    /** How a query's entries are locked; null if waiting for them would change its meaning. */
    private static @Nullable String lockingOf(Analysis analysis) {
        if (!analysis.traits().locking()) {
            return "";
        }
        Tokens tokens = analysis.tokens;
        Span clause = analysis.top.select().locking();
        if (clause.length() == 2 && tokens.is(clause.from() + 1, "UPDATE")) {
            return " FOR UPDATE";
        }
        return clause.length() == (tokens.is(clause.from(), "LOCK") ? 4 : 2) ? " LOCK IN SHARE MODE" : null;
    }

    private static boolean sharesKey(TableUse use, TableUse driving, Facts facts) {
        return IntStream.range(0, driving.keyColumns().size())
                .allMatch(key -> facts.equalTo(driving.keyColumns().get(key))
                        .contains(use.keyColumns().get(key)));
    }

    /** For each column of the index that has one, an equality; or an IN list, if the index has one column. */
    private static List<KeyFilter> valuesOf(List<KeyFilter> filters, GlobalIndex index) {
        Map<Integer, KeyFilter> byColumn = new TreeMap<>();
        for (KeyFilter filter : filters) {
            if (filter instanceof KeyFilter.Compared compared && compared.operator() == Operator.EQUAL) {
                byColumn.put(filter.column(), filter);
            } else if (filter instanceof KeyFilter.Listed && index.columns().size() == 1) {
                byColumn.putIfAbsent(filter.column(), filter);
            }
        }
        return List.copyOf(byColumn.values());
    }

    /**
     * The route that begins with the lookup, or that does without it where it would not help.
     *
     * @param next takes the physical tables that may hold the rows
     */
    public Route route(Execution execution, ReadMode reads, Function<BitSet, Route> next) {
        boolean oldSnapshots = locking.isEmpty() && execution.session().inTransaction();
        boolean doubtsAbsence = index.unique() && locking.isEmpty();
        List<List<Span>> wanted = wanted(execution);
        int reach = driver.reach(execution).tables().cardinality();
        // Each value costs up to two statements, against one for each table without the index.
        if (reach < 2 || wanted.size() > Math.min(MAX_ENTRIES, reach / 2) || (oldSnapshots && !index.unique())) {
            return next.apply(everywhere());
        }
        List<ShardStatement> statements = statements(wanted, execution);
        if (statements.isEmpty()) {
            return next.apply(everywhere());
        }
        String purpose =
                "go to the shards that these entries of the index on (" + String.join(", ", index.columns()) + ") name";
        Route.Read query = doubtsAbsence && wanted.size() == 1
                ? Route.Read.ofOneRow(statements.get(0), reads, execution.tokens())
                : Route.Read.concatenated(statements, reads, !locking.isEmpty());
        Route lookup = new Route.Fetch(query, purpose, entries -> {
            if (entries.size() > MAX_ENTRIES || (doubtsAbsence && entries.size() < wanted.size())) {
                return next.apply(everywhere());
            }
            BitSet holding = new BitSet();
            // The rows of a retired period keep their entries.
            entries.stream()
                    .mapToInt(entry -> placement.tableOf(placing.read(entry)
                            .keys(placement, execution.tokens().dialect())))
                    .filter(table -> table >= 0)
                    .forEach(holding::set);
            if (oneRow) {
                return new Route.UnlessEmpty(next.apply(holding), () -> next.apply(everywhere()));
            }
            return locking.isEmpty() && !entries.isEmpty() && (oldSnapshots || !onOneServer)
                    ? confirmed(holding, entries.size(), wanted, execution, reads, next)
                    : next.apply(holding);
        });
        return oneRow || oldSnapshots || !locking.isEmpty()
                ? lookup
                : new Route.Together(read, reads, false, usesClock, lookup);
    }

    private BitSet everywhere() {
        BitSet all = new BitSet();
        all.set(0, tables.size());
        return all;
    }

    /** Looks for the values in the tables that their entries name, in the snapshots that the query will read. */
    private Route confirmed(
            BitSet holding,
            int entries,
            List<List<Span>> wanted,
            Execution execution,
            ReadMode reads,
            Function<BitSet, Route> next) {
        List<ShardStatement> probes = holding.stream()
                .mapToObj(tables::get)
                .map(table -> new ShardStatement(
                        table.shard(), query(table, wanted, execution), List.of(table), ShardStatement.NO_KEY, false))
                .toList();
        return Route.Fetch.of(
                probes,
                reads,
                false,
                "go to these rows",
                rows -> next.apply(rows.size() < entries ? everywhere() : holding));
    }

    /** Each value that is looked for, as this execution's tokens for each column. */
    private List<List<Span>> wanted(Execution execution) {
        if (values.get(0) instanceof KeyFilter.Listed listed) {
            return ShardPruner.items(listed.list(), execution).stream()
                    .map(List::of)
                    .toList();
        }
        return List.of(values.stream()
                .map(filter -> execution.span(((KeyFilter.Compared) filter).constant()))
                .toList());
    }

    /** One query for each table of entries; none if a value is in doubt. */
    private List<ShardStatement> statements(List<List<Span>> wanted, Execution execution) {
        Map<Integer, List<List<Span>>> byTable = new TreeMap<>();
        List<KeyColumn> columns = index.placement().columns();
        int slot = ShardStatement.NO_KEY;
        for (List<Span> value : wanted) {
            Key[] keys = new Key[columns.size()];
            for (int column = 0; column < keys.length; column++) {
                Literal literal = execution.literalAt(value.get(column));
                Key key = literal == null || literal instanceof Literal.Null
                        ? null
                        : columns.get(column)
                                .compared(literal, execution.tokens().dialect());
                if (key == null) {
                    return List.of();
                }
                keys[column] = key;
            }
            slot = wanted.size() == 1 ? index.placement().slot(keys) : slot;
            byTable.computeIfAbsent(index.placement().tableOf(keys), unused -> new ArrayList<>())
                    .add(value);
        }
        List<ShardStatement> statements = new ArrayList<>();
        for (Map.Entry<Integer, List<List<Span>>> each : byTable.entrySet()) {
            PhysicalTable entries = index.physicalTables().get(each.getKey());
            byte[] sql = query(entries, each.getValue(), execution);
            statements.add(new ShardStatement(entries.shard(), sql, List.of(entries), slot, false));
        }
        return statements;
    }

    /** For a table of entries or of rows, whose columns have the same names. */
    private byte[] query(PhysicalTable table, List<List<Span>> wanted, Execution execution) {
        Splice sql = new Splice(execution.tokens(), execution.session())
                .text("SELECT " + placing.selectList(null) + " FROM")
                .table(table);
        String joint = " WHERE ";
        for (List<Span> value : wanted) {
            for (int column = 0; column < value.size(); column++) {
                sql.text(column == 0 ? joint : " AND ")
                        .name(index.columns().get(column))
                        .text(" =")
                        .copy(value.get(column).from(), value.get(column).to());
            }
            joint = " OR ";
        }
        return sql.text(" LIMIT " + (MAX_ENTRIES + 1) + locking).toBytes();
    }
}
