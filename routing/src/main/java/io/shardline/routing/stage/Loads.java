package io.shardline.routing.stage;

import com.google.common.collect.AbstractIterator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.Evaluation.Load;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The statements that put rows into a temporary table, made one at a time. */
final class Loads extends AbstractIterator<Load> {
    /** Small enough for the server to parse within its caches, and for a KILL to be noticed soon. */
    private static final int USUAL_BYTES = 128 << 10;

    /** More than a value's quotes, prefix or conversion add. */
    private static final int VALUE_OVERHEAD = 128;

    private final String name;
    private final byte[] head;
    private final List<StagedColumn> columns;
    private final String[] prefixes;
    private final Iterator<List<byte @Nullable []>> rows;
    private final int maxBytes;
    private final String timeZone;
    private final Queue<Load> ready = new ArrayDeque<>();
    private final Set<String> localTimes = new HashSet<>();
    // On the heap and unpooled, so the collector frees it.
    private final ByteBuf sql = Unpooled.buffer();
    private int warnings;

    Loads(String name, StagedTable table, int maxBytes, String timeZone) {
        this.name = name;
        this.columns = table.columns();
        this.head = columns.stream()
                .map(column -> SqlText.quoteName(column.name()))
                .collect(Collectors.joining(",", "INSERT INTO " + name + " (", ") VALUES "))
                .getBytes(StandardCharsets.UTF_8);
        // A binary string is stored as it is, whatever the column's character set.
        this.prefixes = columns.stream()
                .map(StagedColumn::type)
                .map(type -> type.charset().startsWith("utf8") || type.form() == Form.JSON ? "'" : "_binary'")
                .toArray(String[]::new);
        this.rows = table.rows().iterator();
        this.maxBytes = maxBytes;
        this.timeZone = timeZone;
    }

    @Override
    protected @Nullable Load computeNext() {
        while (ready.isEmpty() && rows.hasNext()) {
            List<byte @Nullable []> row = rows.next();
            long bound = head.length;
            for (int i = 0; i < columns.size(); i++) {
                byte[] value = row.get(i);
                bound += VALUE_OVERHEAD + (value == null ? 0 : 2L * value.length);
            }
            if (sql.writerIndex() + bound > Math.min(USUAL_BYTES, maxBytes)) {
                endStatement();
            }
            if (bound > maxBytes) {
                addInPieces(row);
            } else {
                add(row, false);
            }
        }
        if (ready.isEmpty()) {
            endStatement();
            localTimes.forEach(column -> ready.add(requireOneInstant(column)));
            localTimes.clear();
        }
        return ready.isEmpty() ? endOfData() : ready.remove();
    }

    /** Warns if a value that came as local time alone could also be another instant. */
    private Load requireOneInstant(String column) {
        String local = "CONVERT_TZ(%s, '+00:00', " + timeZone + ")";
        String twins = IntStream.of(-60, -30, 30, 60)
                .mapToObj(minutes -> local.formatted(column + " + INTERVAL " + minutes + " MINUTE"))
                .collect(Collectors.joining(", "));
        String check =
                "DO (SELECT CAST(CONCAT(%1$s) AS SIGNED) FROM %2$s WHERE UNIX_TIMESTAMP(%1$s) > 0 AND %3$s IN (%4$s) LIMIT 1)"
                        .formatted(column, name, local.formatted(column), twins);
        return new Load(check.getBytes(StandardCharsets.UTF_8), 0, "a computed TIMESTAMP " + Instant.AMBIGUOUS);
    }

    private void endStatement() {
        if (sql.isReadable()) {
            ready.add(new Load(ByteBufUtil.getBytes(sql), warnings, Literals.MISFIT));
            sql.clear();
            warnings = 0;
        }
    }

    private void add(List<byte @Nullable []> row, boolean fromVariables) {
        if (sql.isReadable()) {
            sql.writeByte(',');
        } else {
            sql.writeBytes(head);
        }
        sql.writeByte('(');
        for (int i = 0; i < columns.size(); i++) {
            byte[] value = row.get(i);
            if (i > 0) {
                sql.writeByte(',');
            }
            if (value == null) {
                ascii("NULL");
            } else if (fromVariables && travelsInPieces(i, value)) {
                boolean json = columns.get(i).type().form() == Form.JSON;
                ascii(json ? "CONVERT(" + variable(i) + " USING utf8mb4)" : variable(i));
            } else {
                addValue(i, value);
            }
        }
        sql.writeByte(')');
    }

    private void addValue(int column, byte[] value) {
        ValueType type = columns.get(column).type();
        switch (type.form()) {
            case EXACT -> sql.writeBytes(Literals.numeral(value));
            case DOUBLE, FLOAT, BIT_DIGITS, BIT_BYTES -> ascii(type.literal(value));
            case DATE, TIME, DATETIME, PRINTED -> quote("'", value);
            case TEXT, BYTES, JSON -> quote(prefixes[column], value);
            case TIMESTAMP -> {
                Instant instant = Instant.of(value);
                if (instant.isOnlyLocal()) {
                    localTimes.add(SqlText.quoteName(columns.get(column).name()));
                }
                ascii(instant.sql(timeZone));
            }
            case LABEL -> {
                expectWarningIf(value.length == 0, type);
                quote(prefixes[column], value);
            }
            case NUMBERED_LABEL -> {
                String number = Literals.number(value);
                expectWarningIf(number.equals("0"), type);
                // By its label, a member that is still misspelled gives a warning.
                if (Members.mayBeMisspelled(type) && !number.equals("0")) {
                    quote(prefixes[column], Literals.label(value));
                } else {
                    ascii(number);
                }
            }
        }
    }

    /** An ENUM's invalid value can only be stored by storing something invalid. */
    private void expectWarningIf(boolean noMember, ValueType type) {
        warnings += noMember && type.sqlType().startsWith("enum") ? 1 : 0;
    }

    /** A row that no statement can hold goes through variables, each of which holds as much as a packet does. */
    private void addInPieces(List<byte @Nullable []> row) {
        int piece = (maxBytes - VALUE_OVERHEAD) / 2;
        StringJoiner forget = new StringJoiner(", ", "SET ", "").setEmptyValue("");
        for (int i = 0; i < columns.size(); i++) {
            byte[] value = row.get(i);
            if (value != null && travelsInPieces(i, value)) {
                for (int from = 0; from < value.length; from += piece) {
                    ascii("SET " + variable(i) + " = CONCAT(" + (from == 0 ? "" : variable(i) + ", "));
                    quote("_binary'", Arrays.copyOfRange(value, from, Math.min(value.length, from + piece)));
                    ascii(")");
                    endStatement();
                }
                forget.add(variable(i) + " = NULL");
            }
        }
        add(row, true);
        endStatement();
        ascii(forget.toString());
        endStatement();
    }

    private boolean travelsInPieces(int column, byte[] value) {
        Form form = columns.get(column).type().form();
        return value.length > VALUE_OVERHEAD && (form == Form.TEXT || form == Form.BYTES || form == Form.JSON);
    }

    private static String variable(int column) {
        return "@_shardline_piece_" + column;
    }

    private void quote(String opening, byte[] value) {
        ascii(opening);
        int from = 0;
        for (int at = 0; at < value.length; at++) {
            if (value[at] == '\'' || value[at] == '\\') {
                // The byte ends this run and starts the next, which doubles it.
                sql.writeBytes(value, from, at + 1 - from);
                from = at;
            }
        }
        sql.writeBytes(value, from, value.length - from).writeByte('\'');
    }

    private void ascii(String text) {
        ByteBufUtil.writeAscii(sql, text);
    }
}
