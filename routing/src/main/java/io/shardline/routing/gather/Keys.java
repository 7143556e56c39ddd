package io.shardline.routing.gather;

import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.Literals;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The distinct values that one input gives a column of another, as the items of an IN list. */
record Keys(List<String> literals) {
    /** Of a list; well within the packets that servers take by default. */
    private static final int MAX_BYTES = 2 << 20;

    /** From this length on, MariaDB turns a list into a join with a temporary table. */
    private static final int LONG_LIST = 1000;

    private static final Set<String> INTEGERS = Functions.words("tinyint smallint mediumint int bigint");

    /** A literal of these types is equal to just the values that its value is equal to. */
    private static final Set<String> OTHERS =
            Functions.words("decimal date datetime char varchar binary varbinary uuid");

    private static final Set<ColumnType> WHOLE =
            EnumSet.of(ColumnType.TINY, ColumnType.SHORT, ColumnType.INT24, ColumnType.LONG, ColumnType.LONGLONG);

    static boolean canPass(ColumnSchema column) {
        return isInteger(column) || OTHERS.contains(column.dataType());
    }

    static boolean isInteger(ColumnSchema column) {
        return INTEGERS.contains(column.dataType());
    }

    static boolean isExactNumber(ColumnDefinition column) {
        return WHOLE.contains(column.type()) || column.type() == ColumnType.NEWDECIMAL;
    }

    /** Null if they are too many, or if a list would not compare as the values do. */
    static @Nullable Keys of(KeyPath path, StoredRows rows, Dialect dialect) {
        ColumnDefinition column = rows.columns().get(path.position());
        if (!path.comparesAlike() && !fits(column, path, rows)) {
            return null;
        }
        return collect(rows, path.position(), Literals.of(column, dialect), false);
    }

    private static boolean fits(ColumnDefinition column, KeyPath path, StoredRows rows) {
        ColumnSchema target = path.type();
        if (target.collation() == null) {
            return target.isTemporal()
                    ? column.type() == ColumnType.DATE || column.type() == ColumnType.DATETIME
                    : (isInteger(target) || target.dataType().equals("decimal")) && isExactNumber(column);
        }
        List<byte @Nullable []> first = Iterables.getFirst(rows, null);
        byte[] collation = first == null ? null : first.get(path.position() + 1);
        return first == null
                || ((column.type() == ColumnType.VAR_STRING || column.type() == ColumnType.STRING)
                        && Arrays.equals(collation, target.collation().getBytes(StandardCharsets.US_ASCII)));
    }

    /** The values at a position; null if they are too many, or if one is a date that no typed literal stands for. */
    static @Nullable Keys collect(StoredRows rows, int position, Literals writer, boolean withNull) {
        ColumnType type = rows.columns().get(position).type();
        boolean dates = type == ColumnType.DATE || type == ColumnType.DATETIME;
        Set<String> literals = new LinkedHashSet<>();
        long bytes = 0;
        for (List<byte @Nullable []> row : rows) {
            byte[] value = row.get(position);
            String literal = writer.literal(value);
            if ((value != null || withNull) && literals.add(literal)) {
                bytes += literal.length() + 2;
                if (bytes > MAX_BYTES || (dates && literal.startsWith("'"))) {
                    return null;
                }
            }
        }
        return new Keys(List.copyOf(literals));
    }

    int size() {
        return literals.size();
    }

    String list() {
        return "(" + String.join(", ", literals) + ")";
    }

    /** The same for a column of integers. A long list that leaves few out, as a dimension's ids do, is cheaper as a range. */
    Sql integerCondition(Sql column) {
        long[] sorted = size() < LONG_LIST
                ? new long[0]
                : literals.stream()
                        .map(Longs::tryParse)
                        .filter(Objects::nonNull)
                        .mapToLong(Long::longValue)
                        .sorted()
                        .toArray();
        if (sorted.length < Math.max(LONG_LIST, size())
                || LongMath.saturatedSubtract(sorted[size() - 1], sorted[0]) >= size() + LONG_LIST - 1) {
            return condition(column);
        }
        String gaps = IntStream.range(1, size())
                .mapToObj(i -> LongStream.range(sorted[i - 1] + 1, sorted[i]))
                .flatMap(gap -> gap.mapToObj(Long::toString))
                .collect(Collectors.joining(", "));
        Sql range = column.then(" BETWEEN " + sorted[0] + " AND " + sorted[size() - 1]);
        return gaps.isEmpty() ? range : range.then(" AND ").then(column).then(" NOT IN (" + gaps + ")");
    }

    Sql condition(Sql column) {
        return literals.isEmpty() ? Sql.text("FALSE") : column.then(" IN " + list());
    }
}
