package io.shardline.migration.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.UnfitDataException;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns that two datasets share, the key that names a row in both, and the SQL that follows from those. */
final class Pairing {
    private static final int KEYS_BY_INDEX = 1000;

    /** Without an index each lookup reads the whole table. */
    private static final int KEYS_BY_SCAN = 20_000;

    private final Dataset source;
    private final Dataset target;
    private final List<ColumnPair> shared = new ArrayList<>();
    private final List<ColumnPair> columns;
    private final List<String> indexed;
    private final List<ColumnPair> key;

    Pairing(Dataset source, Dataset target, List<String> ignored) {
        this.source = source;
        this.target = target;
        GlobalIndex index = target.index();
        this.indexed = index == null ? List.of() : index.columns();
        for (ColumnSchema own : source.schema().columns()) {
            ColumnSchema other = target.schema().column(own.name());
            if (other != null) {
                shared.add(
                        hasName(indexed, own.name())
                                ? new ColumnPair(given(own), given(other))
                                : new ColumnPair(own, other));
            }
        }
        this.columns = shared.stream()
                .filter(column -> !hasName(ignored, column.name()))
                .toList();
        if (columns.isEmpty()) {
            throw new UnfitDataException("the two sides have no column to compare");
        }
        this.key = Stream.concat(keysOf(Side.SOURCE), keysOf(Side.TARGET))
                .min(Comparator.comparing(candidate -> !isIndexed(candidate)))
                .orElse(List.of());
    }

    static boolean hasName(Collection<String> names, String name) {
        return names.stream().anyMatch(name::equalsIgnoreCase);
    }

    private static ColumnSchema given(ColumnSchema column) {
        return ColumnPair.like(column, column.dataType(), false);
    }

    private Optional<ColumnPair> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    private Stream<List<ColumnPair>> keysOf(Side side) {
        return on(side).schema().uniqueKeys().stream()
                .filter(names -> names.stream()
                        .allMatch(name -> column(name)
                                .filter(column -> !column.isNullable() && !column.isLarge())
                                .isPresent()))
                .map(names ->
                        names.stream().map(name -> column(name).orElseThrow()).toList());
    }

    private boolean isIndexed(List<ColumnPair> candidate) {
        return Stream.of(Side.values()).allMatch(side -> keysOf(side).anyMatch(candidate::containsAll));
    }

    Dataset on(Side side) {
        return side.of(source, target);
    }

    List<Part> parts(Side side) {
        return on(side).distinctParts();
    }

    /** Including those that are not compared. */
    List<ColumnPair> shared() {
        return shared;
    }

    /** Those that are compared. */
    List<ColumnPair> columns() {
        return columns;
    }

    /** Empty if there is none: a row is then named by its digest, and equal rows are counted. */
    List<ColumnPair> key() {
        return key;
    }

    /** The longest start of the key that both sides have an index on and sort alike. It may be empty. */
    List<ColumnPair> orderedKey() {
        return keysOf(Side.SOURCE)
                .flatMap(own -> keysOf(Side.TARGET)
                        .map(other -> IntStream.range(0, Math.min(own.size(), other.size()))
                                .takeWhile(at -> own.get(at).equals(other.get(at))
                                        && own.get(at).hasOneOrder()
                                        && key.contains(own.get(at)))
                                .mapToObj(own::get)
                                .toList()))
                .max(Comparator.comparing(List::size))
                .orElse(List.of());
    }

    Columns exact(Side side, List<ColumnPair> some) {
        return Columns.of(on(side).schema(), some.stream().map(ColumnPair::name).toList());
    }

    /** The rows that take part: one with NULL in an indexed column has no entry. */
    String scope() {
        return indexed.isEmpty()
                ? "TRUE"
                : indexed.stream()
                        .map(name -> "NOT (" + SqlText.quoteName(name) + " <=> NULL)")
                        .collect(Collectors.joining(" AND "));
    }

    String digest(Side side, Algorithm algorithm) {
        return algorithm.of(joined(side, columns));
    }

    /** What is summed for each key: its rows' digests, or 1 for each row where the digest is the key. */
    String content(Side side, Algorithm algorithm) {
        return key.isEmpty() ? "1" : digest(side, algorithm);
    }

    private static String joined(Side side, List<ColumnPair> some) {
        return "CONCAT_WS(',', " + list(some, column -> column.field(side)) + ")";
    }

    /** Deals rows evenly, and alike on both sides, whatever their other columns hold. */
    String keyHash(Side side) {
        return Algorithm.CRC32.of(joined(side, key.isEmpty() ? columns : key));
    }

    int keyWidth() {
        return Math.max(1, key.size());
    }

    /** The select list of a {@link RowKey}. */
    String keyList(Side side) {
        return key.isEmpty()
                ? "CAST(" + digest(side, Algorithm.SHA256) + " AS BINARY)"
                : list(key, column -> column.bytes(side));
    }

    /** Reads the fields of the {@link #keyList}, which follow this many others. */
    RowKey readKey(ResultSet row, int skipped) throws SQLException {
        byte[][] values = new byte[keyWidth()][];
        for (int at = 0; at < values.length; at++) {
            int field = skipped + at + 1;
            values[at] = Objects.requireNonNull(
                    key.isEmpty() ? row.getBytes(field) : key.get(at).read(row, field));
        }
        return new RowKey(values);
    }

    /** How many keys one {@link #among} should be given. */
    int batch() {
        return isIndexed(key) ? KEYS_BY_INDEX : KEYS_BY_SCAN;
    }

    /** Holds for the rows with these keys, and for any other whose key the side's collation takes as equal. */
    String among(Side side, List<RowKey> keys) {
        String condition;
        if (key.isEmpty()) {
            condition = digest(side, Algorithm.SHA256) + " IN ("
                    + list(keys, each -> new String(each.value(0), ISO_8859_1)) + ")";
        } else if (keys.size() == 1) {
            condition = IntStream.range(0, key.size())
                    .mapToObj(at -> key.get(at).quoted(side) + " = "
                            + key.get(at).literal(side, keys.get(0).value(at)))
                    .collect(Collectors.joining(" AND "));
        } else {
            condition = tuple(at -> key.get(at).quoted(side)) + " IN ("
                    + list(keys, each -> tuple(at -> key.get(at).literal(side, each.value(at)))) + ")";
        }
        return side == Side.TARGET || indexed.isEmpty() ? condition : condition + " AND " + scope();
    }

    private String tuple(IntFunction<String> element) {
        return key.size() == 1
                ? element.apply(0)
                : IntStream.range(0, key.size()).mapToObj(element).collect(Collectors.joining(", ", "(", ")"));
    }

    static <T> String list(List<T> items, Function<T, String> sql) {
        return items.stream().map(sql).collect(Collectors.joining(", "));
    }
}
