package io.shardline.routing.write;

import com.google.common.collect.Lists;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.stage.ValueType;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a row is found again in its physical table: by a unique key of NOT NULL columns, or else by a digest of its values.
 *
 * @param compared the columns whose values can be written back as exact literals
 * @param digested empty if the compared columns suffice
 * @param unique false if several rows can be alike
 */
record Identity(List<ColumnSchema> compared, List<ColumnSchema> digested, boolean unique) {

    /**
     * Prefers a key that stays as it is.
     *
     * @param relevant for a table without a key, the columns by which its rows may differ in what happens to them
     */
    static Identity of(TableSchema schema, Predicate<ColumnSchema> changes, Predicate<ColumnSchema> relevant) {
        return schema.uniqueKeys().stream()
                .filter(key ->
                        key.stream().map(schema::column).allMatch(column -> column != null && !column.nullable()))
                .map(key -> key.stream()
                        .map(name -> Objects.requireNonNull(schema.column(name)))
                        .toList())
                .min(Comparator.comparing(key -> key.stream().anyMatch(changes)))
                .map(key -> {
                    List<ColumnSchema> compared =
                            key.stream().filter(IndexedColumns::supports).toList();
                    return new Identity(compared, compared.size() == key.size() ? List.of() : key, true);
                })
                .orElseGet(() -> {
                    List<ColumnSchema> stored = schema.columns().stream()
                            .filter(column -> !column.generated())
                            .toList();
                    List<ColumnSchema> some = stored.stream().filter(relevant).toList();
                    return new Identity(List.of(), some.isEmpty() ? stored : some, false);
                });
    }

    List<ColumnSchema> columns() {
        return digested.isEmpty() ? compared : digested;
    }

    /** The digest of the row that a prefix, such as {@code t.}, qualifies. */
    String digest(String prefix) {
        return digested.stream()
                .map(column -> ValueType.of(column).fetch(prefix + SqlText.quoteName(column.name())))
                .map(value -> "IFNULL(UNHEX(SHA2(CAST(" + value + " AS BINARY), 256)), REPEAT(x'00', 32))")
                .collect(Collectors.joining(", ", "LEFT(UNHEX(SHA2(CONCAT(", "), 256)), 16)"));
    }

    /** What {@link FoundRow#identity} is: a literal, or a condition if there are several compared columns. */
    String of(RowImage row, byte @Nullable [] digest) {
        if (digest != null) {
            return "x'" + HexFormat.of().formatHex(digest) + "'";
        }
        return compared.size() == 1 ? row.value(compared.get(0).name()).sql() : byColumns(List.of(row));
    }

    /** The condition that passes only these rows, and those that are alike. */
    String matching(List<FoundRow> rows) {
        if (digested.isEmpty()) {
            return byColumns(Lists.transform(rows, FoundRow::image));
        }
        String byDigest = digest("") + " IN (" + String.join(",", Lists.transform(rows, FoundRow::identity)) + ")";
        return compared.isEmpty()
                ? byDigest
                : "(" + byColumns(Lists.transform(rows, FoundRow::image)) + ") AND " + byDigest;
    }

    private String byColumns(List<RowImage> rows) {
        return IndexedColumns.matching(Lists.transform(compared, ColumnSchema::name), rows);
    }

    /** An expression that has its own value for each of these rows. */
    String choice(List<FoundRow> rows, Function<FoundRow, String> value) {
        String operand = !digested.isEmpty()
                ? digest("")
                : compared.size() == 1 ? SqlText.quoteName(compared.get(0).name()) : "";
        return choice(
                operand,
                Lists.transform(rows, FoundRow::identity),
                rows.stream().map(value).toList());
    }

    static String choice(String operand, List<String> cases, List<String> values) {
        String last = values.get(values.size() - 1);
        StringBuilder whens = new StringBuilder();
        for (int i = 0; i < values.size(); i++) {
            if (!values.get(i).equals(last)) {
                whens.append(" WHEN ").append(cases.get(i)).append(" THEN ").append(values.get(i));
            }
        }
        return whens.isEmpty() ? last : "CASE " + operand + whens + " ELSE " + last + " END";
    }

    /** An expression that numbers some rows of a batch as the batch does. */
    String position(List<FoundRow> rows, List<FoundRow> batch) {
        IdentityHashMap<FoundRow, Integer> positions = new IdentityHashMap<>();
        IntStream.range(0, batch.size()).forEach(i -> positions.put(batch.get(i), i));
        return choice(rows, row -> String.valueOf(positions.get(row)));
    }
}
