package io.shardline.routing.metadata;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes rows of information_schema as a derived table. They make one literal, so their number is no part of a shape. */
final class InlineRows {
    private static final int BYTES_PER_CHARACTER = 3;
    private static final int LONGEST_VARCHAR = 2048;

    /** Those that MySQL's dictionary uses besides utf8mb3_general_ci, by id. */
    private static final Map<Integer, String> COLLATIONS =
            Map.of(63, "bin", 76, "tolower_ci", 83, "bin", 192, "unicode_ci");

    private InlineRows() {}

    static String nameOf(ColumnDefinition column) {
        return new String(column.name(), StandardCharsets.UTF_8);
    }

    static String derivedTable(List<ColumnDefinition> columns, List<Map<String, String>> rows, Dialect dialect) {
        List<String> names = columns.stream().map(InlineRows::nameOf).toList();
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Map<String, String> row : rows) {
            StringJoiner object = new StringJoiner(",", "{", "}");
            for (int column = 0; column < names.size(); column++) {
                String value = row.get(names.get(column));
                if (value != null) {
                    object.add("\"c" + column + "\":" + jsonString(value));
                }
            }
            json.add(object.toString());
        }
        String definitions = IntStream.range(0, names.size())
                .mapToObj(column -> SqlText.quoteName(names.get(column)) + " " + type(columns.get(column))
                        + " PATH '$.c" + column + "'")
                .collect(Collectors.joining(", "));
        // The LIMIT has the server store the rows, and index them for a join.
        return "(SELECT * FROM JSON_TABLE(_utf8mb4" + SqlText.quoteString(json.toString(), dialect)
                + ", '$[*]' COLUMNS (" + definitions + ")) AS given LIMIT " + Integer.MAX_VALUE + ")";
    }

    /** In ASCII. As on a server, what utf8mb3 cannot hold is a question mark. */
    private static String jsonString(String value) {
        StringBuilder quoted = new StringBuilder("\"");
        value.codePoints().forEach(c -> {
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
                quoted.append((char) c);
            } else {
                quoted.append(
                        Character.isBmpCodePoint(c) ? "\\u" + HexFormat.of().toHexDigits((char) c) : "?");
            }
        });
        return quoted.append('"').toString();
    }

    private static String type(ColumnDefinition column) {
        String sign = (column.flags() & ColumnDefinition.UNSIGNED) != 0 ? " UNSIGNED" : "";
        long characters = column.length() / BYTES_PER_CHARACTER;
        return switch (column.type()) {
            case TINY, SHORT, INT24, LONG -> "INT" + sign;
            case LONGLONG -> "BIGINT" + sign;
            case DATETIME, TIMESTAMP -> "DATETIME(" + column.decimals() + ")";
            default ->
                (characters > LONGEST_VARCHAR ? "LONGTEXT" : "VARCHAR(" + characters + ")")
                        + " CHARACTER SET utf8mb3 COLLATE utf8mb3_"
                        + COLLATIONS.getOrDefault(column.collation(), "general_ci");
        };
    }
}
