package io.shardline.routing.stage;

import io.shardline.routing.lex.SqlText;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes rows as a JSON_TABLE, for the types and values that both servers read back from JSON unchanged. */
final class InlineRows {
    private InlineRows() {}

    static @Nullable String of(StagedTable table) {
        List<StagedColumn> columns = table.columns();
        StringJoiner definitions = new StringJoiner(", ").setEmptyValue("_shardline_position FOR ORDINALITY");
        for (int i = 0; i < columns.size(); i++) {
            StagedColumn column = columns.get(i);
            ValueType type = column.type();
            if (!fits(type) || column.invisible()) {
                return null;
            }
            definitions.add(SqlText.quoteName(column.name()) + " " + type.sqlType()
                    + (type.collation() == null
                            ? ""
                            : " CHARACTER SET " + type.charset() + " COLLATE " + type.collation())
                    + " PATH '$[" + i + "]'");
        }
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (List<byte @Nullable []> row : table.rows()) {
            StringJoiner values = new StringJoiner(",", "[", "]");
            for (int i = 0; i < columns.size(); i++) {
                byte[] value = row.get(i);
                if (value != null && !fits(columns.get(i).type(), value)) {
                    return null;
                }
                values.add(value == null ? "null" : quoted(value));
            }
            json.add(values.toString());
        }
        return "JSON_TABLE(" + SqlText.hexString("utf8mb4", json.toString().getBytes(StandardCharsets.ISO_8859_1))
                + ", '$[*]' COLUMNS (" + definitions + "))";
    }

    private static boolean fits(ValueType type) {
        return type.coercibility() == ValueType.Coercibility.IMPLICIT
                && type.document() == ValueType.Document.NO
                && switch (type.form()) {
                    // As a string, 0 is the year 2000.
                    case EXACT -> !type.sqlType().startsWith("year");
                    case DOUBLE, FLOAT, DATE, TIME, DATETIME -> true;
                    case TEXT -> type.sqlType().matches("(var)?char\\(\\d+\\)|[a-z]*text");
                    case BIT_DIGITS, BIT_BYTES, LABEL, NUMBERED_LABEL, BYTES, JSON, PRINTED, TIMESTAMP -> false;
                };
    }

    private static boolean fits(ValueType type, byte[] value) {
        if (type.form() == Form.TEXT) {
            return type.charset().startsWith("utf8") || Literals.isPlain(type.charset(), value);
        }
        return (type.form() != Form.DATE && type.form() != Form.DATETIME) || Literals.isRealDay(Literals.ascii(value));
    }

    /** Numbers are quoted too, since MySQL would read them as doubles. One char stands for each byte. */
    private static String quoted(byte[] value) {
        StringBuilder text = new StringBuilder("\"");
        for (byte next : value) {
            if (next == '"' || next == '\\' || (next >= 0 && next < ' ')) {
                text.append("\\u%04x".formatted(next));
            } else {
                text.append((char) (next & 0xFF));
            }
        }
        return text.append('"').toString();
    }
}
