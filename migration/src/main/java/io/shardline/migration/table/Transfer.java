package io.shardline.migration.table;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows of a target equal to what the source holds now. Doing so twice, or in any order, does no harm.
 *
 * <p>A row is named by its <i>address</i>: a unique key of the source, with the columns that place it on either side. No
 * two source rows have one address, even if they share a primary key, and an address gives the part on both sides. So a
 * row that has moved to another source part is not deleted on behalf of the one that it left.
 */
public final class Transfer {
    /** Also the most that one call of {@link #sync} should be given. */
    public static final int KEYS_PER_STATEMENT = 1000;

    private static final int DUPLICATE = 1062;

    /** The addresses of a row that was not written, and of the one that has its value of a unique key. */
    public record Clash(Row refused, Row occupant) {}

    private final ServerPools servers;
    private final Dataset source;
    private final Dataset target;
    private final Columns lookup;
    private final Columns address;
    private final Columns columns;
    private final int[] lookupIndexes;
    private final int[] addressIndexes;
    private final int[] storedIndexes;
    private final int indexedCount;
    private final Function<Row, List<Part>> inSource;
    private final Function<Row, List<Part>> inTarget;
    private final RowReader sourceRows;
    private final ReadBack readBack;
    private final JsonTypes jsonTypes;
    private final Writes writes;

    /** Throws {@link UnfitDataException} if the target cannot hold the source's rows. */
    public Transfer(ServerPools servers, Dataset source, Dataset target) {
        this.servers = servers;
        this.source = source.only(source.distinctParts());
        this.target = target;
        requireFit(source, target);
        GlobalIndex index = target.index();
        this.lookup = Columns.of(
                source.schema(),
                index == null ? source.key().map(Columns::names).orElse(List.of()) : index.rowKey());
        List<String> names = new ArrayList<>(index == null ? List.of() : index.columns());
        this.indexedCount = names.size();
        names.addAll(lookup.names());
        names.addAll(target.placing());
        source.placing().stream()
                .filter(name -> target.schema().column(name) != null)
                .forEach(names::add);
        if (index != null) {
            names.addAll(target.stored().names());
        }
        this.address = Columns.of(source.schema(), names);
        names.addAll(target.stored().names());
        target.schema().columns().stream()
                .filter(column -> column.generated() && source.schema().column(column.name()) != null)
                .forEach(column -> names.add(column.name()));
        this.columns = Columns.of(source.schema(), names);
        this.lookupIndexes = address.indexesOf(lookup.names());
        this.addressIndexes = columns.indexesOf(address.names());
        this.storedIndexes = columns.indexesOf(target.stored().names());
        this.inSource = tellsSourcePart() ? this.source.locator(address) : row -> this.source.parts();
        this.inTarget = target.locator(address);
        this.sourceRows = new RowReader(servers, source, columns);
        this.readBack = new ReadBack(servers, target, source.schema(), columns);
        this.jsonTypes = new JsonTypes(source, sourceRows, columns, lookup, target.stored());
        this.writes = new Writes(Columns.of(source.schema(), target.stored().names()));
    }

    private static void requireFit(Dataset source, Dataset target) {
        if (target.spread() instanceof Dataset.Spread.Listed && target.parts().size() > 1) {
            throw new UnfitDataException("nothing says in which table of " + target + " a row belongs");
        }
        for (Column column : target.stored().list()) {
            ColumnSchema given = source.schema().column(column.name());
            if (given == null) {
                throw new UnfitDataException("the source of " + target + " has no column '" + column.name() + "'");
            }
            String members = given.columnType().substring(0, given.columnType().length() - 1);
            if (given.dataType().matches("enum|set")
                    && !column.schema().columnType().startsWith(members)) {
                throw new UnfitDataException("column '" + column.name() + "' of " + target
                        + " does not list the values of its source in the same order; give both one definition");
            }
        }
    }

    /** False for a table without a key, whose rows have no address. They can only be inserted into an empty target. */
    public boolean hasAddresses() {
        return !lookup.list().isEmpty();
    }

    /** False where an address can be in any of several source parts, and so in two at once. */
    public boolean tellsSourcePart() {
        return source.placing().isEmpty()
                ? source.parts().size() == 1
                : source.placing().stream().allMatch(name -> target.schema().column(name) != null);
    }

    /** Without further copies of the same rows. */
    public Dataset source() {
        return source;
    }

    public Dataset target() {
        return target;
    }

    /** The columns of an address. */
    public Columns address() {
        return address;
    }

    /** The columns of a row: those of its address, and then the others that the target has. */
    public Columns columns() {
        return columns;
    }

    /** Without any columns that follow the {@link #columns}. */
    public Row rowOf(Row longer) {
        int size = columns.list().size();
        return longer.size() == size
                ? longer
                : longer.project(IntStream.range(0, size).toArray());
    }

    public Row addressOf(Row row) {
        return row.project(addressIndexes);
    }

    /** Whether the target has a row for this one. A row with NULL in an indexed column has no entry. */
    public boolean wants(Row rowOrAddress) {
        for (int index = 0; index < indexedCount; index++) {
            if (rowOrAddress.value(index) == null) {
                return false;
            }
        }
        return true;
    }

    /** The source parts in which a row is looked for. */
    public List<Part> sourcesOf(Row rowOrAddress) {
        return inSource.apply(rowOrAddress);
    }

    private int batchSize() {
        return Math.min(KEYS_PER_STATEMENT, sourceRows.fitting());
    }

    /**
     * Rewrites or deletes the target's rows at these addresses. Gives those that are still to be written.
     *
     * @param step null to read the latest rows, and to commit on each server at once
     */
    public List<Clash> sync(List<Row> addresses, @Nullable Step step) throws SQLException {
        if (addresses.size() > 2L * sourceRows.fitting()) {
            return syncInPieces(addresses, step);
        }
        List<Row> rows = new ArrayList<>();
        Map<Row, String> retyped = new HashMap<>();
        long bytes = 0;
        Map<Part, List<Row>> groups = byPart(addresses, inSource);
        for (Map.Entry<Part, List<Row>> group : groups.entrySet()) {
            Part part = group.getKey();
            String where = "WHERE " + byLookup(group.getValue());
            RowReader.Batch batch = step == null
                    ? sourceRows.read(part, where)
                    : sourceRows.read(step.snapshot(part.server()), part, where);
            batch.rows().stream().filter(this::wants).forEach(rows::add);
            bytes += batch.bytes();
            if (addresses.size() > 1 && (!batch.complete() || bytes > RowReader.BUDGET)) {
                rows.clear();
                return syncInPieces(addresses, step);
            }
            retyped.putAll(
                    step == null
                            ? retyped(part, batch.rows())
                            : jsonTypes.assignments(step.snapshot(part.server()), part, batch.rows()));
        }
        Set<Row> stale = new LinkedHashSet<>();
        groups.values().forEach(stale::addAll);
        rows.forEach(row -> stale.add(addressOf(row)));
        Map<Part, List<Row>> deletions = byPart(stale, inTarget);
        Map<Part, List<Row>> insertions = byPart(rows, this::homesOf);
        List<Clash> clashes = new ArrayList<>();
        for (Map.Entry<String, List<Part>> server : byServer(deletions.keySet()).entrySet()) {
            Transaction.Body<List<Clash>> rewrite = transaction -> {
                List<Clash> found = new ArrayList<>();
                for (Part part : server.getValue()) {
                    transaction.execute(delete(part, address, Objects.requireNonNull(deletions.get(part))));
                    List<Row> inserted = insertions.getOrDefault(part, List.of());
                    insert(transaction, part, inserted, found);
                    inserted = withoutRefused(inserted, found);
                    transaction.execute(jsonTypes.updates(part, inserted, retyped));
                    readBack.requireGenerated(transaction.connection(), part, inserted);
                }
                return found;
            };
            clashes.addAll(
                    step == null
                            ? Transaction.run(servers, server.getKey(), rewrite)
                            : rewrite.run(step.transaction(server.getKey())));
        }
        return clashes;
    }

    private Map<Row, String> retyped(Part part, List<Row> rows) throws SQLException {
        return jsonTypes.isNeeded()
                ? servers.with(part.server(), connection -> jsonTypes.assignments(connection, part, rows))
                : Map.of();
    }

    /** Completes rows of a source part that the target holds byte for byte, with what their bytes do not show. */
    public void complete(Part from, List<Row> rows) throws SQLException {
        Map<Row, String> retyped = retyped(from, rows);
        for (Map.Entry<Part, List<Row>> group :
                byPart(retyped.keySet(), this::homesOf).entrySet()) {
            List<String> updates = jsonTypes.updates(group.getKey(), group.getValue(), retyped);
            Transaction.run(servers, group.getKey().server(), transaction -> transaction.execute(updates));
        }
    }

    private List<Row> withoutRefused(List<Row> rows, List<Clash> clashes) {
        Set<Row> refused = clashes.stream().map(Clash::refused).collect(Collectors.toSet());
        return refused.isEmpty()
                ? rows
                : rows.stream().filter(row -> !refused.contains(addressOf(row))).toList();
    }

    private List<Clash> syncInPieces(List<Row> addresses, @Nullable Step step) throws SQLException {
        List<Clash> clashes = new ArrayList<>();
        for (int from = 0; from < addresses.size(); ) {
            int to = Math.min(addresses.size(), from + Math.min(batchSize(), addresses.size() / 2));
            clashes.addAll(sync(addresses.subList(from, to), step));
            from = to;
        }
        return clashes;
    }

    private String byLookup(List<Row> rows) {
        return lookup.matching(Lists.transform(rows, row -> row.project(lookupIndexes)));
    }

    private void insert(Transaction transaction, Part part, List<Row> rows, List<Clash> clashes) throws SQLException {
        if (rows.size() == 1) {
            insertOrClash(transaction, part, rows.get(0), clashes);
            return;
        }
        List<String> statements = insertion(part, rows, "");
        if (statements.size() <= 1) {
            try {
                transaction.execute(statements);
                return;
            } catch (SQLException e) {
                if (e.getErrorCode() != DUPLICATE) {
                    throw e;
                }
            }
        }
        // A failed statement is undone as a whole, so halves can be tried as long as each is one statement.
        for (List<Row> half : Lists.partition(rows, (rows.size() + 1) / 2)) {
            insert(transaction, part, half, clashes);
        }
    }

    /** Only the server can tell which row is in the way, as a unique key may be on a prefix or an expression. */
    private void insertOrClash(Transaction transaction, Part part, Row row, List<Clash> clashes) throws SQLException {
        StringJoiner capture = new StringJoiner(" + ");
        StringJoiner captured = new StringJoiner(",", "SELECT ", "");
        for (int index = 0; index < address.list().size(); index++) {
            capture.add("ISNULL(@occupant_" + index + " := "
                    + address.list().get(index).select() + ")");
            captured.add("@occupant_" + index);
        }
        String kept = keptColumn();
        String suffix = " ON DUPLICATE KEY UPDATE " + kept + " = IF(" + capture + ", " + kept + ", " + kept + ")";
        if (transaction.execute(insertion(part, List.of(row), suffix)) != 1) {
            clashes.add(new Clash(addressOf(row), transaction.one(address, captured.toString())));
        }
    }

    private String keptColumn() {
        return target.stored().list().get(0).sql();
    }

    /** Inserts rows that were just read from the source, but for those that meet another. Gives how many did. */
    public long insertAbsent(List<Row> rows) throws SQLException {
        String suffix = " ON DUPLICATE KEY UPDATE " + keptColumn() + " = " + keptColumn();
        Map<Part, List<Row>> insertions = byPart(rows, this::homesOf);
        long skipped = 0;
        for (Map.Entry<String, List<Part>> server :
                byServer(insertions.keySet()).entrySet()) {
            skipped += Transaction.run(servers, server.getKey(), transaction -> {
                long left = 0;
                for (Part part : server.getValue()) {
                    List<Row> some = Objects.requireNonNull(insertions.get(part));
                    left += some.size() - transaction.execute(insertion(part, some, suffix));
                }
                return left;
            });
        }
        return skipped;
    }

    /**
     * Reads rows back from the target, and gives those that it does not hold byte for byte.
     *
     * @param rows neighbours in the order of the source's key
     */
    public List<Row> absentFromTarget(List<Row> rows) throws SQLException {
        List<Row> absent = new ArrayList<>();
        for (Map.Entry<Part, List<Row>> group : byPart(rows, this::homesOf).entrySet()) {
            absent.addAll(readBack.absent(group.getKey(), group.getValue()));
        }
        return absent;
    }

    /** The addresses at which the source has no row. */
    public List<Row> absentFromSource(List<Row> addresses) throws SQLException {
        Multiset<Row> misses = LinkedHashMultiset.create();
        RowReader reader = new RowReader(servers, source, address);
        for (Map.Entry<Part, List<Row>> group : byPart(addresses, inSource).entrySet()) {
            try (Connection connection = servers.connectBriefly(group.getKey().server())) {
                misses.addAll(reader.absent(connection, group.getKey(), lookup, group.getValue()));
            }
        }
        return misses.elementSet().stream()
                .filter(row -> misses.count(row) == sourcesOf(row).size())
                .toList();
    }

    private List<String> insertion(Part part, List<Row> rows, String suffix) {
        return writes.insert(part, Lists.transform(rows, row -> row.project(storedIndexes)), suffix);
    }

    private static List<String> delete(Part part, Columns key, List<Row> keys) {
        return Lists.partition(keys, KEYS_PER_STATEMENT).stream()
                .map(some -> "DELETE FROM " + part.sql() + " WHERE " + key.matching(some))
                .toList();
    }

    private List<Part> homesOf(Row row) {
        List<Part> homes = inTarget.apply(row);
        if (homes.isEmpty()) {
            target.requirePeriod(address, row);
            throw new UnfitDataException("the layout of " + target + " has no place for the row with "
                    + address.show(row) + "; change the row, or give its key a shard");
        }
        return homes;
    }

    private static Map<Part, List<Row>> byPart(Collection<Row> rows, Function<Row, List<Part>> locator) {
        Map<Part, List<Row>> groups = new LinkedHashMap<>();
        for (Row row : rows) {
            for (Part part : locator.apply(row)) {
                groups.computeIfAbsent(part, first -> new ArrayList<>()).add(row);
            }
        }
        return groups;
    }

    private static Map<String, List<Part>> byServer(Collection<Part> parts) {
        return parts.stream()
                .sorted(Comparator.comparing(Part::sql))
                .collect(Collectors.groupingBy(Part::server, TreeMap::new, Collectors.toList()));
    }
}
