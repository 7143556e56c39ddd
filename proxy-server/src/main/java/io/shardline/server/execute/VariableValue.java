package io.shardline.server.execute;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.SessionValues;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * A user variable's value, read back from the connection that assigned it.
 *
 * @param sql gives the same value, type and collation on any other connection
 * @param text the value as a client would see it
 */
record VariableValue(String sql, String text) {
    private static final int COLUMNS_PER_VARIABLE = 4;

    /** The variables' names as {@link Settings} keeps them. */
    static List<String> keys(List<String> names) {
        for (String name : names) {
            if (name.startsWith("\0")) {
                throw ErrorCode.UNSUPPORTED.exception(name.substring(1));
            }
        }
        return names.stream().map(Settings::userVariable).distinct().toList();
    }

    /** Call before a statement that may assign the variables, so that the next borrower's settings overwrite them. */
    static void markUnknown(BackendConnection connection, List<String> keys) {
        connection.noteVariables(keys.stream().collect(Collectors.toMap(key -> key, key -> Settings.UNKNOWN)));
    }

    static CompletableFuture<Map<String, VariableValue>> read(BackendConnection connection, List<String> keys) {
        // Binary strings are not converted to the session's result character set.
        String columns = keys.stream()
                .map(key -> String.join(
                        ", ", key, binary(key), binary("CHARSET(" + key + ")"), binary("COLLATION(" + key + ")")))
                .collect(Collectors.joining(", "));
        CompletableFuture<CollectedRows> read = connection.select("SELECT " + columns + " LIMIT 1");
        connection.flush();
        return read.thenApply(rows -> {
            Map<String, VariableValue> values = new HashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                values.put(keys.get(i), of(rows, i * COLUMNS_PER_VARIABLE));
            }
            connection.noteVariables(asSettings(values));
            return values;
        });
    }

    static Map<String, String> asSettings(Map<String, VariableValue> values) {
        return values.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().sql()));
    }

    static String binary(String expression) {
        return "CAST(" + expression + " AS BINARY)";
    }

    private static VariableValue of(CollectedRows rows, int first) {
        byte[] bytes = rows.bytes(0, first + 1);
        if (bytes == null) {
            return new VariableValue(Settings.NULL, Settings.NULL);
        }
        String text = new String(bytes, StandardCharsets.UTF_8);
        ColumnDefinition column = rows.column(first);
        String sql = switch (column.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG ->
                column.has(ColumnDefinition.UNSIGNED) ? SessionValues.unsigned(Long.parseUnsignedLong(text)) : text;
            case DECIMAL, NEWDECIMAL -> text.contains(".") ? text : "CAST(" + text + " AS DECIMAL(65))";
            case FLOAT, DOUBLE -> text.contains("e") ? text : text + "e0";
            default ->
                SqlText.hexString(rows.text(0, first + 2), bytes) + " COLLATE "
                        + SqlText.quoteName(rows.text(0, first + 3));
        };
        return new VariableValue(sql, text);
    }
}
