package io.shardline.local;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;

/** The rules and SQL of the samples, which are resources of this package. */
final class Scripts {
    private static final Pattern STATEMENT_END = Pattern.compile(";\\R");

    private Scripts() {}

    static String text(String name) {
        try {
            return Resources.toString(Resources.getResource(Scripts.class, name), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> statements(String name) {
        return STATEMENT_END.splitAsStream(text(name)).toList();
    }

    static void run(Connection connection, Iterable<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }
}
