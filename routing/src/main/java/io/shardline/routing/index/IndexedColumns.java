package io.shardline.routing.index;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.collect.Maps;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Columns of key types, and how to fetch their exact values whatever the session's character sets are. */
public record IndexedColumns(List<ColumnSchema> columns) {
    /** Every column that an entry of one of the table's complete indexes holds. */
    public static IndexedColumns of(LogicalTable table) {
        return new IndexedColumns(table.completeIndexes().stream()
                .flatMap(index -> index.entryColumns().stream())
                .distinct()
                .toList());
    }

    /** Whether a column's values can be fetched and written back exactly. */
    public static boolean supports(ColumnSchema column) {
        String collation = column.collation();
        return column.isString()
                ? collation == null || CharacterSet.named(collation) != null
                : column.isTemporal() || column.dataType().matches("(tiny|small|medium|big)?int|decimal");
    }

    public List<String> names() {
        return columns.stream().map(ColumnSchema::name).toList();
    }

    public boolean includes(String name) {
        return columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
    }

    /** The select list whose fields {@link #read} takes. */
    public String selectList(@Nullable String qualifier) {
        String prefix = qualifier == null ? "" : SqlText.quoteName(qualifier) + ".";
        return columns.stream()
                .map(column -> {
                    String name = prefix + SqlText.quoteName(column.name());
                    return column.isString() ? "HEX(" + name + ")" : name;
                })
                .collect(Collectors.joining(", "));
    }

    /** Reads the first fields of a row. Images of the same values are equal. */
    public RowImage read(List<byte @Nullable []> fields) {
        Map<String, Literal> values = new HashMap<>();
        for (int index = 0; index < columns.size(); index++) {
            byte[] field = fields.get(index);
            ColumnSchema column = columns.get(index);
            values.put(column.name(), field == null ? Literal.NULL : literal(column, new String(field, US_ASCII)));
        }
        return new Fetched(values, Maps.transformValues(values, Literal::sql).hashCode());
    }

    /** Equal to another if the server gave the same values. */
    private record Fetched(Map<String, Literal> values, int hash) implements RowImage {
        @Override
        public Literal value(String column) {
            return Objects.requireNonNull(values.get(column), column);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Fetched that
                    && Maps.transformValues(values, Literal::sql)
                            .equals(Maps.transformValues(that.values, Literal::sql));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    private static Literal literal(ColumnSchema column, String field) {
        if (column.isString()) {
            String collation = Objects.requireNonNullElse(column.collation(), "binary");
            return new Literal.Text(
                    HexFormat.of().parseHex(field), Objects.requireNonNull(CharacterSet.named(collation)));
        }
        return column.isTemporal() || column.dataType().equals("timestamp")
                ? Literal.text(field)
                : new Literal.Exact(new BigDecimal(field));
    }

    /** A condition that holds for the rows which equal one of these, none of whose values is NULL, on some columns. */
    public static String matching(List<String> columns, List<? extends RowImage> rows) {
        if (columns.size() == 1) {
            return rows.stream()
                    .map(row -> row.value(columns.get(0)).sql())
                    .collect(Collectors.joining(",", SqlText.quoteName(columns.get(0)) + " IN (", ")"));
        }
        return rows.stream()
                .map(row -> columns.stream()
                        .map(column -> SqlText.quoteName(column) + "="
                                + row.value(column).sql())
                        .collect(Collectors.joining(" AND ", "(", ")")))
                .collect(Collectors.joining(" OR "));
    }
}
