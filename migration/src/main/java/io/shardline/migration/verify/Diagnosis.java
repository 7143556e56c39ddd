package io.shardline.migration.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.shardline.migration.table.Part;
import io.shardline.migration.verify.Verdicts.Example;
import io.shardline.migration.verify.report.Difference;
import io.shardline.migration.verify.report.Difference.Kind;
import io.shardline.migration.verify.report.Findings;
import io.shardline.migration.verify.report.Words;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fetches the values of the rows that a report lists, and names the likely cause of each difference. */
final class Diagnosis {
    private static final int FETCHED = 2048;
    private static final int SHOWN = 60;
    private static final int SHOWN_BEFORE_DIFFERENCE = 20;
    private static final int ROWS_AT_ONCE = 100;

    /** @param start the first characters; of a binary value, one for each byte */
    private record Value(String start, boolean whole) {}

    private final Reads reads;
    private final Pairing pairing;
    private final Looks looks;
    private final Verdicts verdicts;
    private final Gaps gaps;

    Diagnosis(Reads reads, Pairing pairing, Looks looks, Verdicts verdicts) {
        this.verdicts = verdicts;
        this.reads = reads;
        this.pairing = pairing;
        this.looks = looks;
        this.gaps = new Gaps(reads, pairing);
    }

    Findings findings() throws SQLException, InterruptedException {
        List<Difference> differences = new ArrayList<>();
        for (List<Example> some : Lists.partition(verdicts.examples(), ROWS_AT_ONCE)) {
            List<RowKey> keys = some.stream().map(Example::key).toList();
            Map<RowKey, Map<ColumnPair, Value>> source = values(Side.SOURCE, keys);
            Map<RowKey, Map<ColumnPair, Value>> target = values(Side.TARGET, keys);
            for (Example row : some) {
                differences.add(describe(row, source.get(row.key()), target.get(row.key())));
            }
        }
        return new Findings(verdicts.counts(), differences);
    }

    /** A column that is NULL is left out. */
    private Map<RowKey, Map<ColumnPair, Value>> values(Side side, List<RowKey> keys)
            throws SQLException, InterruptedException {
        String select = pairing.keyList(side) + ", "
                + Pairing.list(
                        pairing.columns(),
                        column -> column.family() == Family.FLOAT
                                ? column.bytes(side)
                                : "CAST(LEFT(" + column.readable(side) + ", " + (FETCHED + 1) + ") AS BINARY)");
        Map<RowKey, Map<ColumnPair, Value>> rows = new HashMap<>();
        for (Part part : pairing.parts(side)) {
            Reads.retrying(() -> {
                reads.each(
                        part,
                        select,
                        "WHERE " + pairing.among(side, keys),
                        row -> rows.put(pairing.readKey(row, 0), values(row)));
                return rows;
            });
        }
        return rows;
    }

    private Map<ColumnPair, Value> values(ResultSet row) throws SQLException {
        Map<ColumnPair, Value> values = new HashMap<>();
        int field = pairing.keyWidth();
        for (ColumnPair column : pairing.columns()) {
            byte[] bytes = column.read(row, ++field);
            if (bytes != null) {
                String text = new String(bytes, column.family() == Family.BINARY ? ISO_8859_1 : UTF_8);
                values.put(column, new Value(text, text.codePointCount(0, text.length()) <= FETCHED));
            }
        }
        return values;
    }

    private Difference describe(
            Example row, @Nullable Map<ColumnPair, Value> source, @Nullable Map<ColumnPair, Value> target)
            throws SQLException, InterruptedException {
        List<Difference.Column> columns = new ArrayList<>();
        if (source != null
                && target != null
                && row.source().copies() == 1
                && row.target().copies() == 1) {
            for (ColumnPair column : looks.differing(row.source(), row.target())) {
                columns.add(describe(column, source.get(column), target.get(column), row.kind()));
            }
        }
        return new Difference(row.kind(), name(row.key(), source == null ? target : source), columns, cause(row));
    }

    private String name(RowKey key, @Nullable Map<ColumnPair, Value> values) {
        if (values == null) {
            // The row has gone since.
            return IntStream.range(0, pairing.keyWidth())
                    .mapToObj(at -> new String(key.value(at), UTF_8))
                    .collect(Collectors.joining(", "));
        }
        return Pairing.list(
                pairing.key().isEmpty() ? pairing.columns() : pairing.key(),
                column ->
                        column.name() + "=" + Objects.requireNonNullElse(show(column, values.get(column), 0), "NULL"));
    }

    private @Nullable String cause(Example row) throws SQLException, InterruptedException {
        long source = row.source().copies();
        long target = row.target().copies();
        if (source > 1 || target > 1) {
            return Words.count(source, "row") + " in the source, " + Words.number(target) + " in the target";
        }
        boolean many = verdicts.counts().getOrDefault(Kind.MISSING, 0L) >= Gaps.SHORTEST_RUN;
        return row.kind() == Kind.MISSING && many ? gaps.around(row.key()) : null;
    }

    private static Difference.Column describe(
            ColumnPair column, @Nullable Value source, @Nullable Value target, Kind kind) {
        String left = source == null ? null : source.start();
        String right = target == null ? null : target.start();
        int agreeing = left == null || right == null
                ? 0
                : Strings.commonPrefix(left, right).length();
        int from = agreeing < SHOWN ? 0 : agreeing - SHOWN_BEFORE_DIFFERENCE;
        String cause;
        if (source != null && !source.whole() && source.equals(target)) {
            cause = "they differ after the first " + Words.number(FETCHED);
            cause += column.family() == Family.BINARY ? " bytes" : " characters";
        } else {
            cause = kind == Kind.UNSETTLED || Objects.equals(left, right)
                    ? null
                    : Causes.of(column.family(), left, right);
        }
        return new Difference.Column(column.name(), show(column, source, from), show(column, target, from), cause);
    }

    private static @Nullable String show(ColumnPair column, @Nullable Value value, int from) {
        if (value == null || !column.family().isString()) {
            return value == null ? null : value.start();
        }
        String text = value.start();
        boolean binary = column.family() == Family.BINARY;
        int start = boundary(text, from);
        int end = boundary(text, Math.min(text.length(), from + SHOWN));
        String part = text.substring(start, end);
        return (start > 0 ? "..." : "")
                + (binary ? "x'" + HexFormat.of().formatHex(part.getBytes(ISO_8859_1)) : "'" + part) + "'"
                + (end < text.length() || !value.whole() ? "..." : "");
    }

    private static int boundary(String text, int at) {
        return at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
    }
}
