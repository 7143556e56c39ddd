package io.shardline.it.derived;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import io.shardline.config.Maintainer;
import io.shardline.it.derived.Mart.Shape;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.ChildProcess;
import io.shardline.local.Ports;
import io.shardline.local.Wait;
import java.sql.SQLException;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every shape of a live table ends equal to its SELECT on one server, whatever happens under random writes. */
class RandomChangesIT {
    /** More rows and writes; a frozen maintainer, one killed while it mends, and a resharding of the derived tables. */
    private static final boolean FULL = Boolean.getBoolean("shardline.derived.full");

    private static final long SEED = Long.getLong("seed", 1);
    private static final int ORDERS = Integer.getInteger("orders", FULL ? 12_000 : 300);
    private static final int USERS = ORDERS / 8;
    private static final int MERCHANTS = 12;
    private static final int REGIONS = 5;
    private static final int WRITES_PER_PHASE = Math.max(80, ORDERS / 80);

    /** So that a table is built and compared in several ranges. */
    private static final String BUDGET = FULL ? "proxy: {gather: {max-rows: " + ORDERS * 3 / 2 + "}}\n" : "";

    private static final String ELECTED = "now maintains";

    private static final Shape[] SHAPES = {
        new Shape("by_merchant", "merchant_id", "SELECT * FROM orders"),
        new Shape(
                "wide",
                "merchant_id",
                "SELECT o.order_id, o.user_id, o.merchant_id, o.amount, o.created_at, u.level, r.name AS region, m.name AS merchant, m.tags"
                        + " FROM orders o LEFT JOIN users u ON u.user_id = o.user_id LEFT JOIN regions r ON r.region_id = u.region_id"
                        + " JOIN merchants m ON m.merchant_id = o.merchant_id"),
        new Shape(
                "totals",
                "merchant_id",
                "SELECT merchant_id, coupon, COUNT(*) AS n, SUM(amount) AS total, AVG(amount) AS mean, MIN(amount) AS low,"
                        + " MAX(created_at) AS latest, COUNT(DISTINCT user_id) AS buyers FROM orders GROUP BY merchant_id, coupon"),
        new Shape(
                "last_order",
                "user_id",
                "SELECT user_id, order_id, amount FROM (SELECT user_id, order_id, amount, ROW_NUMBER() OVER"
                        + " (PARTITION BY user_id ORDER BY created_at DESC, order_id) AS n FROM orders) ranked WHERE n = 1"),
        new Shape(
                "daily",
                "",
                "SELECT DATE(created_at) AS day, region, SUM(amount) AS gmv FROM wide GROUP BY DATE(created_at), region"),
        new Shape("report", "", "SELECT region, SUM(gmv) AS gmv, COUNT(*) AS days FROM daily GROUP BY region")
    };

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Random random = new Random(SEED);
    private int lastOrder;

    @Test
    void everyShapeEqualsItsSelectAfterAKillAndAResharding() throws Exception {
        try (Mart mart = new Mart(cluster, tables -> BUDGET + TestRules.fourShards(tables), cluster::rulesInEtcd);
                ChildProcess first = serve(mart)) {
            mart.open();
            load(mart);
            mart.stopProxy();
            mart.derive(SHAPES);
            awaitOutput(first, ELECTED);
            mart.switchProxy();
            writeWhile(mart, () -> awaitOutput(first, "as shop.daily"));

            if (FULL) {
                writeWhile(mart, () -> freezeAtWork(first));
                mart.awaitEqual();
                writeWhile(mart, first::start);
            }
            writeWhile(mart, first::kill);
            writeWhile(mart, () -> {});
            mart.awaitEqual();
            assertThat(mart.run("derived", "list").expect(0)).doesNotContain("No proxy");

            String moved = mart.rules().replace("shards: [s0, s1, s2, s3]", "shards: [s1, s2, s3]");
            if (FULL) {
                reshardAndKill(mart, moved);
                writeWhile(mart, () -> reshard(mart, moved.replace("shards: [s0, s2]", "shards: [s1, s2, s3]")));
                writeWhile(mart, () -> mart.run("derived", "verify").expect(0));
            } else {
                writeWhile(mart, () -> reshard(mart, moved));
            }
            writeWhile(mart, () -> {});
            mart.awaitEqual();
            assertThat(mart.run("derived", "verify").expect(0).lines())
                    .hasSize(SHAPES.length)
                    .allMatch(line -> line.endsWith("equal to its SELECT"));
        }
    }

    /** With a transaction open that has written, whose locks its successor must get past. */
    private void freezeAtWork(ChildProcess maintainer) {
        String writing =
                "SELECT 1 FROM information_schema.innodb_trx WHERE trx_rows_modified > 0 AND IS_USED_LOCK(CONCAT('"
                        + Maintainer.markOf("shop") + "', trx_mysql_thread_id))";
        Wait.until("the maintainer is caught at work", Mart.PATIENCE, () -> {
            maintainer.start();
            // A server refreshes innodb_trx only after 100 ms without a reader.
            Thread.sleep(150);
            maintainer.freeze();
            return !cluster.db0().column(writing).isEmpty();
        });
    }

    /** The maintainer dies half way through the comparison that follows a resharding of its sources. */
    private void reshardAndKill(Mart mart, String rules) throws Exception {
        try (ChildProcess maintainer = serve(mart)) {
            mart.stopProxy();
            awaitOutput(maintainer, ELECTED);
            mart.switchProxy();
            writeWhile(mart, () -> {
                Future<Void> resharded = inThread(() -> reshard(mart, rules));
                Wait.until(
                        "it mends a table",
                        Mart.PATIENCE,
                        () -> resharded.isDone()
                                || maintainer.output().contains("Mending the derived table shop.wide"));
                maintainer.kill();
                Futures.getUnchecked(resharded);
            });
        }
        writeWhile(mart, () -> {});
        mart.awaitEqual();
    }

    private static void awaitOutput(ChildProcess proxy, String text) {
        Wait.until(
                "a proxy logs '" + text + "'",
                Mart.PATIENCE,
                () -> proxy.output().contains(text));
    }

    private static Future<Void> inThread(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    private ChildProcess serve(Mart mart) {
        return PackagedShardline.start(
                Stream.concat(Stream.of("serve"), mart.location().arguments().stream())
                        .toList(),
                Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"),
                Ports.free(),
                cluster.scratch());
    }

    private void reshard(Mart mart, String rules) {
        String file = cluster.rulesInFile(rules).path().toString();
        mart.run("reshard", "run", "--to", file, "--max-pause", "3s", "--shift-time", "50ms")
                .expect(0);
        mart.run("reshard", "finish").expect(0);
    }

    /** The event comes half way through the writes, which go on until it has ended. */
    private void writeWhile(Mart mart, Runnable event) throws Exception {
        for (int count = 0; count < WRITES_PER_PHASE / 2; count++) {
            mart.write(change());
        }
        Future<Void> happening = inThread(event);
        for (int count = 0; count < WRITES_PER_PHASE / 2 || !happening.isDone(); count++) {
            mart.write(change());
            Thread.sleep(count < WRITES_PER_PHASE / 2 ? 0 : 40);
        }
        happening.get();
    }

    private void load(Mart mart) throws SQLException {
        mart.write(
                insert("regions", REGIONS, this::region),
                insert("merchants", MERCHANTS, this::merchant),
                insert("users", USERS, this::user),
                insert("orders", ORDERS, unused -> order()));
    }

    private static String insert(String table, int rows, IntFunction<String> row) {
        return IntStream.range(0, rows)
                .mapToObj(row)
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
    }

    private String change() {
        String order = " WHERE order_id = " + random.nextInt(lastOrder);
        int user = random.nextInt(USERS);
        int merchant = random.nextInt(MERCHANTS);
        int region = random.nextInt(REGIONS);
        return switch (random.nextInt(16)) {
            case 0, 1, 2 -> insert("orders", 1 + random.nextInt(3), unused -> order());
            case 3 -> "DELETE FROM orders" + order;
            case 4 -> "UPDATE orders SET amount = " + amount() + ", coupon = " + coupon() + order;
            case 5 -> "UPDATE orders SET merchant_id = " + merchant + order;
            case 6 -> "UPDATE orders SET user_id = " + user + order;
            case 7 -> "UPDATE orders SET created_at = " + time() + " WHERE user_id = " + user;
            case 8 -> "UPDATE orders SET amount = amount + 1 WHERE order_id % " + USERS + " = " + user;
            case 9 -> "DELETE FROM orders WHERE user_id = " + user + " AND amount > 50";
            case 10, 11 -> "REPLACE INTO users VALUES " + user(user);
            case 12 -> "DELETE FROM users WHERE user_id = " + user;
            case 13 ->
                rarely(
                        "UPDATE merchants SET tags = '[" + random.nextInt(9) + "]' WHERE merchant_id = " + merchant,
                        user);
            case 14 ->
                rarely(
                        random.nextInt(4) == 0
                                ? "DELETE FROM merchants WHERE merchant_id = " + merchant
                                : "REPLACE INTO merchants VALUES " + merchant(merchant),
                        user);
            default ->
                rarely(
                        random.nextInt(4) == 0
                                ? "DELETE FROM regions WHERE region_id = " + region
                                : "REPLACE INTO regions VALUES " + region(region),
                        user);
        };
    }

    /** A change of a small dimension reaches thousands of rows in the long run. */
    private String rarely(String change, int user) {
        return FULL && random.nextInt(10) > 0 ? "UPDATE users SET visits = visits + 1 WHERE user_id = " + user : change;
    }

    private String order() {
        return "(" + lastOrder++ + ", " + random.nextInt(USERS) + ", " + random.nextInt(MERCHANTS + 1) + ", " + amount()
                + ", " + coupon() + ", " + time() + ")";
    }

    private String user(int id) {
        return "(" + id + ", " + oneOf("'none'", "'gold'") + ", "
                + oneOf("NULL", Integer.toString(random.nextInt(REGIONS)), "1") + ", 0)";
    }

    private String merchant(int id) {
        return "(" + id + ", 'Café ''" + random.nextInt(100) + "''', NULL)";
    }

    private String region(int id) {
        return "(" + id + ", '省" + random.nextInt(REGIONS) + "')";
    }

    private String amount() {
        return random.nextInt(10) == 0 ? "NULL" : random.nextInt(100) + "." + random.nextInt(100);
    }

    private String coupon() {
        return oneOf("NULL", "''", "'007'", "'é\\\\'");
    }

    private String time() {
        return "'2026-01-" + (10 + random.nextInt(9)) + " " + oneOf("00:00:00", "12:30:00", "23:59:59") + "'";
    }

    private String oneOf(String... values) {
        return values[random.nextInt(values.length)];
    }
}
