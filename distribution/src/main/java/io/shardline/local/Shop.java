package io.shardline.local;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The sample database: a shop on four shards over two servers.
 *
 * <p>Its data is awkward on purpose (NULLs, ties, case and accent variants, trailing spaces, extreme keys), and the
 * differential cases name particular rows of it.
 */
public final class Shop {
    public static final String DATABASE = "shop";

    private static final Pattern STATEMENT_END = Pattern.compile(";\\R");

    private Shop() {}

    /** Rules that read DB0_PORT, DB1_PORT, DB_PASSWORD, APP_PASSWORD and OPS_PASSWORD from the environment. */
    public static String rules() {
        return resource("shop-rules.yaml");
    }

    /** The same, with a replica of db0 at REPLICA_PORT. */
    public static String rulesWithReplica() {
        return rules().replace(
                        "${DB0_PORT}\", replicas: []", "${DB0_PORT}\", replicas: [\"127.0.0.1:${REPLICA_PORT}\"]");
    }

    /** The CREATE TABLE statements. */
    public static List<String> schema() {
        return statements("shop-schema.sql");
    }

    /** The INSERT statements that fill the tables. */
    public static List<String> inserts() {
        return statements("shop-data.sql");
    }

    /** Creates the tables in the connection's current database and fills them. */
    public static void load(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : Iterables.concat(schema(), inserts())) {
                statement.execute(sql);
            }
        }
    }

    private static List<String> statements(String script) {
        return STATEMENT_END.splitAsStream(resource(script)).toList();
    }

    private static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(Shop.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
