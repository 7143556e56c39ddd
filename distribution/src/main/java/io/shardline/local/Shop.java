package io.shardline.local;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * The sample database: a shop on four shards over two servers.
 *
 * <p>Its data is awkward on purpose (NULLs, ties, case and accent variants, trailing spaces, extreme keys), and the
 * differential cases name particular rows of it.
 */
public final class Shop {
    public static final String DATABASE = "shop";

    private Shop() {}

    /** Rules that read DB0_PORT, DB1_PORT, DB_PASSWORD, APP_PASSWORD and OPS_PASSWORD from the environment. */
    public static String rules() {
        return Scripts.text("shop-rules.yaml");
    }

    /** The same, with a replica of db0 at REPLICA_PORT. */
    public static String rulesWithReplica() {
        return rules().replace(
                        "${DB0_PORT}\", replicas: []", "${DB0_PORT}\", replicas: [\"127.0.0.1:${REPLICA_PORT}\"]");
    }

    /** The CREATE TABLE statements. */
    public static List<String> schema() {
        return Scripts.statements("shop-schema.sql");
    }

    /** The INSERT statements that fill the tables. */
    public static List<String> inserts() {
        return Scripts.statements("shop-data.sql");
    }

    /** Creates the tables in the connection's current database and fills them. */
    public static void load(Connection connection) throws SQLException {
        Scripts.run(connection, Iterables.concat(schema(), inserts()));
    }
}
