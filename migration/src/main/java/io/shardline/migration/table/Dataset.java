package io.shardline.migration.table;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.placement.Split;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one table, or the entries of one global index, and the real tables in which they lie. */
public final class Dataset {
    /** Values come from a server in one exact spelling, which no mode reads in another way. */
    private static final Dialect EXACT =
            new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 110500), ZoneOffset.UTC.getRules());

    /** How rows are spread over the parts. */
    public sealed interface Spread {
        /** The tables are in the placement's order, and include those that {@link #only} left out */
        record Placed(Placement placement, List<Part> tables) implements Spread {}

        /** Every part holds every row. */
        record Copies() implements Spread {}

        /** Each row lies in one part, and nothing says in which. */
        record Listed() implements Spread {}
    }

    private final String name;
    private final TableSchema schema;
    private final List<Part> parts;
    private final Spread spread;
    private final @Nullable GlobalIndex index;
    private final Map<Part, Part> fences;

    private Dataset(
            String name,
            TableSchema schema,
            List<Part> parts,
            Spread spread,
            @Nullable GlobalIndex index,
            Map<Part, Part> fences) {
        this.name = name;
        this.schema = schema;
        this.parts = List.copyOf(parts);
        this.spread = spread;
        this.index = index;
        this.fences = Map.copyOf(fences);
    }

    /** A table that has been created. */
    public static Dataset of(LogicalTable table) {
        TableSchema schema = Objects.requireNonNull(table.schema(), () -> table + " has not been created");
        List<Part> parts = table.physicalTables().stream().map(Part::of).toList();
        Placement placement = table.placement();
        Spread spread = placement != null
                ? new Spread.Placed(placement, parts)
                : table.isBroadcast() ? new Spread.Copies() : new Spread.Listed();
        return new Dataset(table.toString(), schema, parts, spread, null, Map.of());
    }

    /** Any tables with this definition. */
    public static Dataset of(String name, TableSchema schema, List<Part> parts) {
        return new Dataset(name, schema, parts, new Spread.Listed(), null, Map.of());
    }

    /** Any tables, with the definition that the first has on its server. */
    public static Dataset read(ServerPools servers, String name, List<Part> parts) throws SQLException {
        Part first = parts.get(0);
        return of(
                name,
                servers.definition(first).orElseThrow(() -> new UnfitDataException("there is no table " + first)),
                parts);
    }

    /** The entries that the rows of a table have in one of its indexes. */
    public static Dataset entries(LogicalTable table, GlobalIndex index) {
        List<String> identity = index.entryColumns().subList(0, index.identityLength()).stream()
                .map(ColumnSchema::name)
                .toList();
        List<Part> parts = index.physicalTables().stream().map(Part::of).toList();
        return new Dataset(
                "the index " + index + " of " + table,
                new TableSchema(index.entryColumns(), List.of(identity), false),
                parts,
                new Spread.Placed(index.placement(), parts),
                index,
                Map.of());
    }

    /** Without the other parts and their rows. */
    public Dataset only(Collection<Part> kept) {
        Set<Part> wanted = Set.copyOf(kept);
        return new Dataset(name, schema, parts.stream().filter(wanted::contains).toList(), spread, index, fences);
    }

    /** With the parts of another selection from the same table. */
    public Dataset and(Dataset other) {
        Map<Part, Part> allFences = new HashMap<>(fences);
        allFences.putAll(other.fences);
        return new Dataset(
                name,
                schema,
                Stream.concat(parts.stream(), other.parts.stream()).distinct().toList(),
                spread,
                index,
                allFences);
    }

    /** The same rows after some parts have been renamed. */
    public Dataset renamed(Map<Part, Part> names) {
        Function<List<Part>, List<Part>> rename =
                old -> old.stream().map(part -> names.getOrDefault(part, part)).toList();
        Spread moved = spread instanceof Spread.Placed placed
                ? new Spread.Placed(placed.placement(), rename.apply(placed.tables()))
                : spread;
        return new Dataset(name, schema, rename.apply(parts), moved, index, Map.of());
    }

    /** A source whose parts may be renamed like this, and back, while they are being read and streamed. */
    public Dataset fencedAs(Map<Part, Part> names) {
        return new Dataset(name, schema, parts, spread, index, names);
    }

    /** The name that a part has while it is fenced; its own if it never is. */
    public Part fenced(Part part) {
        return fences.getOrDefault(part, part);
    }

    public String name() {
        return name;
    }

    public TableSchema schema() {
        return schema;
    }

    public List<Part> parts() {
        return parts;
    }

    /** The parts that together hold each row once. */
    public List<Part> distinctParts() {
        return spread instanceof Spread.Copies ? parts.stream().limit(1).toList() : parts;
    }

    public Spread spread() {
        return spread;
    }

    /** The index whose entries these are; null for a table's rows. */
    public @Nullable GlobalIndex index() {
        return index;
    }

    /** The primary key, or else a unique key of whole NOT NULL columns; empty if there is neither. */
    public Optional<Columns> key() {
        return schema.uniqueKeys().stream()
                .filter(key -> key.stream()
                        .map(schema::column)
                        .allMatch(column -> column != null
                                && (schema.isPrimary(key) || !(column.nullable() || column.generated()))))
                .findFirst()
                .map(key -> Columns.of(schema, key));
    }

    /** The {@link #key}, without which rows cannot be moved. */
    public Columns requireKey() {
        return key().orElseThrow(() -> new UnfitDataException(name
                + " has neither a primary key nor a unique key of whole NOT NULL columns, so its rows cannot be told"
                + " apart; add one"));
    }

    /** The columns that a write gives: all, invisible ones too, but those that are generated. */
    public Columns stored() {
        return Columns.of(
                schema,
                schema.columns().stream()
                        .filter(column -> !column.generated())
                        .map(ColumnSchema::name)
                        .toList());
    }

    /** The columns that decide a row's part. */
    public List<String> placing() {
        return spread instanceof Spread.Placed placed
                ? placed.placement().columns().stream().map(KeyColumn::name).toList()
                : List.of();
    }

    /**
     * Gives the parts in which a row may lie: one, none if the rules have no place for it here, or all if rows are not
     * placed.
     *
     * @param columns those of the rows, which include the {@link #placing} ones
     */
    public Function<Row, List<Part>> locator(Columns columns) {
        if (!(spread instanceof Spread.Placed placed)) {
            return row -> parts;
        }
        Set<Part> kept = Set.copyOf(parts);
        List<List<Part>> homes = placed.tables().stream()
                .map(part -> kept.contains(part) ? List.of(part) : List.<Part>of())
                .toList();
        int[] indexes = columns.indexesOf(placing());
        return row -> {
            Key[] keys = keys(placed.placement(), columns, indexes, row);
            int table = keys == null ? -1 : placed.placement().tableOf(keys);
            return table < 0 ? List.of() : homes.get(table);
        };
    }

    private static Key @Nullable [] keys(Placement placement, Columns columns, int[] indexes, Row row) {
        Key[] keys = new Key[indexes.length];
        for (int at = 0; at < keys.length; at++) {
            Literal value = columns.list().get(indexes[at]).placing(row.value(indexes[at]));
            Key key = value == null ? null : placement.columns().get(at).stored(value, EXACT);
            if (key == null) {
                return null;
            }
            keys[at] = key;
        }
        return keys;
    }

    /** Throws {@link io.shardline.routing.placement.MissingPeriods} if a row's date has no tables yet. */
    void requirePeriod(Columns columns, Row row) {
        if (spread instanceof Spread.Placed placed) {
            Split split = placed.placement().split();
            Key[] keys = keys(placed.placement(), columns, columns.indexesOf(placing()), row);
            if (split != null && keys != null && split.periodOf(keys[split.column()]) != null) {
                split.requirePeriods(List.of(keys[split.column()]));
            }
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
