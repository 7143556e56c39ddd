package io.shardline.it.monitoring;

import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.MovePlan;
import io.shardline.catalog.move.MovingTable;
import io.shardline.catalog.move.Phase;
import io.shardline.catalog.move.Progress;
import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the tests of monitoring share: small rules, and admin SQL by the names of its columns. */
final class Admin {
    static final String TABLES = """
            layouts:
              by-id: {function: mod, shards: [s0, s1, s2, s3]}
              by-name: {function: hash, shards: [s0, s1, s2, s3]}
            tables:
              items: {layout: by-id, key: id}
              tags: {layout: by-name, key: name}
            """;

    static final String GATHER = "SELECT id, ROW_NUMBER() OVER (ORDER BY amount, id) FROM items";

    private Admin() {}

    /** Items 0 to 3 lie one on each shard. */
    static TestProxy withItems(TestProxy proxy) throws SQLException {
        proxy.execute(
                "CREATE TABLE items (id INT PRIMARY KEY, amount INT)",
                "INSERT INTO items VALUES (0, 0), (1, 10), (2, 20), (3, 30)");
        return proxy;
    }

    /** Records a move that is a quarter through its copy, as a runner would, and waits until the proxy shows it. */
    static MoveBook copyingMove(TestCluster cluster, TestProxy proxy, String yaml) throws SQLException {
        Rules rules = RulesParser.parse(yaml, cluster.environment());
        MoveBook move = new MoveBook(
                new MovePlan(1, "db0", yaml, yaml, List.of(new MovingTable("shop", "items")), false),
                rules,
                rules,
                server -> (server.equals("db0") ? cluster.db0() : cluster.db1()).connect());
        move.begin("");
        move.enter(Phase.COPYING);
        move.report(new Progress(250_000, 1_000_000, 5000, Duration.ofMillis(200), Duration.ofSeconds(150)));
        await(proxy, List.of("reshard|shop.items|copying|250000"), "SHOW JOBS", "Job", "Tables", "Phase", "Rows");
        return move;
    }

    static Connection connect(TestProxy proxy) throws SQLException {
        return Driver.MARIADB.connect(proxy.port(), TestCluster.OPS, "");
    }

    /** Each row as one string of these columns, such as {@code s0|up}. */
    static List<String> show(TestProxy proxy, String statement, String... columns) throws SQLException {
        try (Connection admin = connect(proxy);
                Statement query = Sql.verbatim(admin);
                ResultSet result = query.executeQuery(statement)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (String column : columns) {
                    row.add(result.getString(column));
                }
                rows.add(String.join("|", row));
            }
            return rows;
        }
    }

    static void await(TestProxy proxy, List<String> rows, String statement, String... columns) {
        Wait.until(
                statement + " gives " + rows,
                () -> show(proxy, statement, columns).equals(rows));
    }
}
