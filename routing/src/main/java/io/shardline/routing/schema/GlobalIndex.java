package io.shardline.routing.schema;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Collation;
import io.shardline.routing.placement.Placement;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps other columns of a sharded table to those that place its rows. Its entries lie in hidden tables, one on each
 * shard of the table's layout, hashed by the indexed columns. A row with NULL in one of them has no entry.
 */
public final class GlobalIndex {
    /** Starts the name of every entry table. */
    public static final String PREFIX = "_shardline_";

    private static final int FORMAT = 1;
    private static final int READABLE_LENGTH = 36;
    private static final CharMatcher READABLE = CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('0', '9'));

    private final IndexSpec spec;
    private final List<ColumnSchema> entryColumns;
    private final Placement placement;
    private final String name;
    private final List<PhysicalTable> physicalTables;
    private final boolean complete;

    GlobalIndex(
            String table,
            TableSchema schema,
            IndexSpec spec,
            List<Shard> shards,
            Map<String, Collation> collations,
            Set<String> completeNames,
            Map<String, List<String>> physicalNames) {
        this.spec = spec;
        this.entryColumns = spec.entry().stream()
                .map(column -> IndexSpec.column(schema, column))
                .toList();
        this.placement = Placement.hashed(
                shards.get(0).database(),
                shards.stream().map(Shard::name).toList(),
                spec.columns(),
                column -> KeyColumns.learned(schema, column, collations));
        this.name = nameFor(table);
        List<String> names = physicalNames.getOrDefault(name, Collections.nCopies(shards.size(), name));
        this.physicalTables = IntStream.range(0, shards.size())
                .mapToObj(index -> new PhysicalTable(shards.get(index), names.get(index), table))
                .toList();
        this.complete = completeNames.contains(name);
    }

    private String nameFor(String table) {
        String readable = READABLE.negate()
                .replaceFrom((table + "_" + String.join("_", spec.columns())).toLowerCase(Locale.ROOT), '_');
        String identity = String.join(
                "\n",
                "v" + FORMAT,
                table,
                // Types are left out, so that a column can be widened.
                columnDefinitions(column -> ""),
                quoted(spec.identity()),
                String.valueOf(unique()),
                placement.fingerprint());
        return PREFIX + readable.substring(0, Math.min(readable.length(), READABLE_LENGTH)) + "_"
                + Hashing.sha256()
                        .hashString(identity, StandardCharsets.UTF_8)
                        .toString()
                        .substring(0, 12);
    }

    /** Changes with the columns and the placement of its entry tables, which bear it unless they were rebuilt. */
    public String name() {
        return name;
    }

    public List<String> columns() {
        return spec.columns();
    }

    /** A unique key that finds the row of any entry. */
    public List<String> rowKey() {
        return spec.rowKey();
    }

    /** The unique key that it enforces; null if it is not unique. */
    public @Nullable String keyName() {
        return spec.keyName();
    }

    public boolean unique() {
        return spec.keyName() != null;
    }

    /** Whether every row has its entry. No other index is used, or kept up. */
    public boolean complete() {
        return complete;
    }

    /** What an entry holds: the indexed columns, the row's key unless the index is unique, and the placing columns. */
    public List<ColumnSchema> entryColumns() {
        return entryColumns;
    }

    /** How many of the {@link #entryColumns} tell entries apart. */
    public int identityLength() {
        return spec.identity().size();
    }

    /** Places entries, by the indexed columns, in the {@link #physicalTables}. */
    public Placement placement() {
        return placement;
    }

    /** Their logical name is the indexed table's, so that an error names that. */
    public List<PhysicalTable> physicalTables() {
        return physicalTables;
    }

    /** Creates one of the entry tables. Its key is named as the one that it enforces, for the text of error 1062. */
    public String createStatement(PhysicalTable table) {
        String keyName = spec.keyName();
        String key = keyName == null || keyName.equals(TableSchema.PRIMARY)
                ? "PRIMARY KEY"
                : "UNIQUE KEY " + SqlText.quoteName(keyName);
        return "CREATE TABLE " + new String(table.qualifiedName(), StandardCharsets.UTF_8) + " ("
                + columnDefinitions(ColumnSchema::columnType) + ", " + key + " (" + quoted(spec.identity())
                + ")) ENGINE=InnoDB";
    }

    /** Gives a column of one of the entry tables a type that holds more. */
    public String widenStatement(PhysicalTable table, ColumnSchema column, String type) {
        return "ALTER TABLE " + new String(table.qualifiedName(), StandardCharsets.UTF_8) + " MODIFY "
                + definition(column, type);
    }

    private String columnDefinitions(Function<ColumnSchema, String> type) {
        return entryColumns.stream()
                .map(column -> definition(column, type.apply(column)))
                .collect(Collectors.joining(", "));
    }

    private String definition(ColumnSchema column, String type) {
        return SqlText.quoteName(column.name()) + " " + type
                + (column.collation() == null ? "" : " COLLATE " + column.collation())
                + (spec.identity().contains(column.name()) ? " NOT NULL" : "");
    }

    private static String quoted(List<String> columns) {
        return columns.stream().map(SqlText::quoteName).collect(Collectors.joining(", "));
    }

    @Override
    public String toString() {
        return "(" + String.join(", ", spec.columns()) + ")";
    }
}
