package io.shardline.routing.stage;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.stage.ValueType.Coercibility;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the types of any query's result, which are those that a server would give it as a derived table. */
public final class ResultTypes {
    private static final int MAX_PRECISION = 65;
    private static final int MAX_WIDTH = 255;
    private static final int MAX_FRACTION = 6;
    private static final int MAX_VARCHAR_BYTES = 16_380;
    private static final int UUID_LENGTH = 36;

    /** What the values of one column are like. Metadata can promise too little, and a merge keeps one shard's. */
    private static final class Extent {
        private int longest;
        private boolean hasNull;
    }

    private final StoredRows rows;
    private final boolean mariaDb;
    private final Extent[] extents;
    private final List<ColumnSchema> sources;
    private final ResultCollations collations;

    /**
     * Reads the rows once.
     *
     * @param query the query that gave the rows
     * @param tables those that it reads
     */
    public ResultTypes(StoredRows rows, Tokens query, Collection<LogicalTable> tables, PlanContext context) {
        this.rows = rows;
        this.mariaDb = query.dialect().version().mariaDb();
        this.extents = extents(rows);
        this.sources = tables.stream()
                .map(LogicalTable::schema)
                .flatMap(schema -> schema == null ? Stream.empty() : schema.columns().stream())
                .toList();
        this.collations = new ResultCollations(query, sources, context);
    }

    private static Extent[] extents(StoredRows rows) {
        Extent[] extents =
                Stream.generate(Extent::new).limit(rows.columns().size()).toArray(Extent[]::new);
        for (List<byte @Nullable []> row : rows) {
            for (int i = 0; i < extents.length; i++) {
                byte[] value = row.get(i);
                if (value == null) {
                    extents[i].hasNull = true;
                } else {
                    extents[i].longest = Math.max(extents[i].longest, value.length);
                }
            }
        }
        return extents;
    }

    /**
     * The type of a column that was selected as it is, without {@link ValueType#fetch}.
     *
     * @throws io.shardline.protocol.SqlException if the result does not tell it for certain
     */
    public ValueType of(int index) {
        ColumnDefinition column = rows.columns().get(index);
        Extent extent = extents[index];
        boolean nullable = extent.hasNull || !column.has(ColumnDefinition.NOT_NULL);
        Form form = Form.of(column, mariaDb);
        if (form == Form.LABEL) {
            ColumnSchema source = enumeration(column);
            return new ValueType(form, source.columnType(), source.collation(), Coercibility.IMPLICIT, nullable);
        }
        if (form == Form.TEXT) {
            return text(column, extent, nullable);
        }
        return new ValueType(
                form,
                form == Form.PRINTED ? printed(column) : sqlType(column, extent),
                null,
                column.type() == ColumnType.NULL ? Coercibility.IGNORABLE : Coercibility.IMPLICIT,
                nullable);
    }

    private String sqlType(ColumnDefinition column, Extent extent) {
        String fraction = "(" + Math.min(column.decimals(), MAX_FRACTION) + ")";
        return switch (column.type()) {
            case TINY -> integer("tinyint", column);
            case SHORT -> integer("smallint", column);
            case INT24 -> integer("mediumint", column);
            case LONG -> integer("int", column);
            case LONGLONG -> integer("bigint", column);
            case DECIMAL, NEWDECIMAL -> decimal(column, extent) + sign(column);
            case FLOAT -> approximate("float", column, extent);
            case DOUBLE -> approximate("double", column, extent);
            case YEAR -> "year(" + column.length() + ")";
            case BIT -> "bit(" + Math.min(column.length(), Long.SIZE) + ")";
            case DATE, NEWDATE -> "date";
            case TIME -> "time" + fraction;
            case DATETIME -> "datetime" + fraction;
            case TIMESTAMP -> "timestamp" + fraction;
            case JSON -> "json";
            case GEOMETRY -> "geometry";
            case VECTOR -> "vector(" + column.length() / Float.BYTES + ")";
            case NULL -> "binary(0)";
            case ENUM, SET, VARCHAR, VAR_STRING, STRING, TINY_BLOB, BLOB, MEDIUM_BLOB, LONG_BLOB ->
                sized(column, extent, 1, "binary", "blob");
        };
    }

    private static String printed(ColumnDefinition column) {
        if (column.length() == UUID_LENGTH) {
            return "uuid";
        }
        return column.length() > UUID_LENGTH ? "inet6" : "inet4";
    }

    private static String integer(String name, ColumnDefinition column) {
        return name + "(" + Math.min(column.length(), MAX_WIDTH) + ")" + sign(column);
    }

    private static String sign(ColumnDefinition column) {
        if (column.has(ColumnDefinition.ZEROFILL)) {
            return " unsigned zerofill";
        }
        return column.has(ColumnDefinition.UNSIGNED) ? " unsigned" : "";
    }

    private static String decimal(ColumnDefinition column, Extent extent) {
        long digits = Math.max(column.length() - (column.has(ColumnDefinition.UNSIGNED) ? 0 : 1), extent.longest)
                - (column.decimals() > 0 ? 1 : 0);
        return "decimal(" + Math.min(Math.max(digits, Math.max(1, column.decimals())), MAX_PRECISION) + ","
                + column.decimals() + ")";
    }

    private static String approximate(String name, ColumnDefinition column, Extent extent) {
        if (column.decimals() >= ColumnDefinition.FLOATING_DECIMALS) {
            return name + sign(column);
        }
        long width = Math.max(column.length(), Math.max(extent.longest, column.decimals()));
        return name + "(" + Math.min(width, MAX_WIDTH) + "," + column.decimals() + ")" + sign(column);
    }

    private ValueType text(ColumnDefinition column, Extent extent, boolean nullable) {
        List<ColumnSchema> namesakes = namesakes(column);
        String collation = collations.of(column, namesakes);
        boolean json = !namesakes.isEmpty()
                && namesakes.stream().allMatch(source -> source.dataType().equals("json"));
        int width = Collations.maxBytesPerCharacter(Collations.charsetOf(collation));
        return new ValueType(
                Form.TEXT,
                json ? "json" : sized(column, extent, width, "char", "text"),
                collation,
                namesakes.isEmpty() ? collations.coercibility(collation) : Coercibility.IMPLICIT,
                nullable);
    }

    /** Only a column is of fixed length, since CHAR would drop an expression's trailing spaces and BINARY would add zeros. */
    private String sized(ColumnDefinition column, Extent extent, int width, String small, String large) {
        long bytes = extent.longest > column.length() ? (long) extent.longest * width : column.length();
        boolean fixed = column.type() == ColumnType.STRING && !namesakes(column).isEmpty();
        boolean varying = column.type() == ColumnType.STRING || column.type() == ColumnType.VAR_STRING;
        if (varying && bytes <= MAX_VARCHAR_BYTES) {
            return (fixed ? "" : "var") + small + "(" + (bytes + width - 1) / width + ")";
        }
        return (bytes < 1 << 16 ? "" : bytes < 1 << 24 ? "medium" : "long") + large;
    }

    /** The tables' columns that a result column may be. */
    private List<ColumnSchema> namesakes(ColumnDefinition column) {
        String name = new String(column.originalName(), StandardCharsets.UTF_8);
        return sources.stream()
                .filter(source -> source.name().equalsIgnoreCase(name))
                .toList();
    }

    /** Metadata lacks the members, and names the column only as its nearest derived table does. */
    private ColumnSchema enumeration(ColumnDefinition column) {
        String kind = column.has(ColumnDefinition.ENUM) ? "enum" : "set";
        List<ColumnSchema> fitting = Stream.of(namesakes(column), sources)
                .map(columns -> columns.stream()
                        .filter(source -> source.dataType().equals(kind))
                        .toList())
                .filter(columns -> !columns.isEmpty())
                .findFirst()
                .orElse(List.of());
        if (fitting.stream()
                                .map(source -> source.columnType() + source.collation())
                                .distinct()
                                .count()
                        != 1
                || Form.of(fitting.get(0)) != Form.LABEL) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("the members of '"
                    + new String(column.name(), StandardCharsets.UTF_8) + "' cannot be told from a subquery's result");
        }
        return fitting.get(0);
    }
}
