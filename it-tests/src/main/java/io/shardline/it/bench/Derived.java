package io.shardline.it.bench;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.catalog.Jdbc;
import io.shardline.local.Wait;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Orders with four dimensions, a live wide table of them, and a live daily summary of that. */
final class Derived {
    private static final int ORDERS = 1_000_000;
    private static final int ORDERS_PER_USER = 10;
    private static final int PRODUCTS = 1000;
    private static final int CHANGES_PER_SECOND = 5000;
    private static final int LOAD_SECONDS = 15;
    private static final int WRITERS = 4;
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String DATABASE = "mart";
    private static final String SCHEMA = """
            CREATE TABLE orders (id INT PRIMARY KEY, user_id INT NOT NULL, product_id INT NOT NULL,
              amount DECIMAL(10, 2) NOT NULL, created_at DATETIME NOT NULL, KEY (user_id), KEY (product_id));
            CREATE TABLE users (id INT PRIMARY KEY, province_id INT NOT NULL, KEY (province_id));
            CREATE TABLE products (id INT PRIMARY KEY, category_id INT NOT NULL, title VARCHAR(20) NOT NULL);
            CREATE TABLE provinces (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL);
            CREATE TABLE categories (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL)""";
    private static final String JOIN =
            " FROM orders o JOIN users u ON u.id = o.user_id JOIN provinces v ON v.id = u.province_id"
                    + " JOIN products p ON p.id = o.product_id JOIN categories c ON c.id = p.category_id";
    private static final String WIDE =
            "SELECT o.id, o.user_id, o.amount, DATE(o.created_at) AS day, v.name AS province, p.title, c.name AS category"
                    + JOIN;
    private static final String DAILY =
            "SELECT day, province, category, SUM(amount) AS gmv FROM wide GROUP BY day, province, category";
    private static final String GROUPS = " GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 100";

    private final Rig rig;
    private final int orders;
    private final Endpoint proxy;
    private String rules = Rig.rules("", Stream.of("users", "products"))
                    .replace("sharded_", DATABASE + "_")
                    .replace("  sharded:", "  " + DATABASE + ":")
            + "      orders: {layout: spread, key: user_id}\n      provinces: {broadcast: true}\n      categories: {broadcast: true}\n";

    private Derived(Rig rig) {
        this.rig = rig;
        this.orders = Math.max(PRODUCTS, rig.pace().rows(ORDERS) / ORDERS_PER_USER * ORDERS_PER_USER);
        this.proxy = rig.shardline(publishRules(), rig.server().port()).in(DATABASE);
    }

    static void run(Rig rig, Consumer<Finding> report) throws SQLException {
        Derived work = new Derived(rig);
        try (Connection client = work.proxy.connect()) {
            work.load();
            work.measure(client, report);
        } finally {
            Objects.requireNonNull(work.proxy.proxy()).close();
        }
    }

    private Path publishRules() {
        return rig.scratch().write("mart-rules.yaml", rules);
    }

    /** Every tenth order is of product 1. */
    private void load() {
        int users = orders / ORDERS_PER_USER;
        proxy.execute(SCHEMA);
        proxy.source(Tables.inserts(rig, "provinces", 30, id -> id + ",'province " + id + "'"));
        proxy.source(Tables.inserts(rig, "categories", 20, id -> id + ",'category " + id + "'"));
        proxy.source(
                Tables.inserts(rig, "products", PRODUCTS, id -> id + "," + (1 + id % 20) + ",'product " + id + "'"));
        proxy.source(Tables.inserts(rig, "users", users, id -> id + "," + (1 + id % 30)));
        Random random = new Random(1);
        proxy.source(Tables.inserts(
                rig,
                "orders",
                orders,
                id -> id + "," + (1 + id % users) + "," + (id % 10 == 0 ? 1 : 2 + random.nextInt(PRODUCTS - 1)) + ","
                        + id % 997 + ".50,'" + LocalDate.of(2026, 1, 1).plusDays(90L * id / orders) + " 12:00:00'"));
    }

    private void measure(Connection client, Consumer<Finding> report) throws SQLException {
        double seconds = build(client, "wide", "layout: spread, key: id, derived: {select: '" + WIDE + "'}");
        report.accept(new Finding("Derived: backfill of a five-way join", "rows/s", orders / seconds).atLeast(100_000));
        report.accept(new Finding(
                        String.format(Locale.ROOT, "Derived: a dimension's change reaches %,d rows", orders / 10),
                        "s",
                        fanOut(client))
                .atMost(5));
        lag(client, report);

        build(client, "daily", "derived: {select: '" + DAILY + "'}");
        List<Double> times = rig.pace()
                .medians(
                        proxy.timed("SELECT day, province, category, SUM(gmv) FROM daily" + GROUPS),
                        proxy.timed("SELECT day, province, category, SUM(amount) FROM wide" + GROUPS),
                        proxy.timed("SELECT DATE(o.created_at), v.name, c.name, SUM(o.amount)" + JOIN + GROUPS));
        report.accept(
                new Finding("GMV report from the wide table", "s", times.get(1)).beside("the join", times.get(2)));
        report.accept(
                new Finding("GMV report from the daily summary", "s", times.get(0)).beside("the join", times.get(2)));

        seconds = build(client, "copy", "layout: spread, key: id, derived: {select: 'SELECT * FROM orders'}");
        report.accept(new Finding("Derived: backfill of a re-keyed copy", "rows/s", orders / seconds).atLeast(100_000));
    }

    /** The seconds from the edit of the rules until clients can read the table. */
    private double build(Connection client, String table, String rule) {
        rules += "      " + table + ": {" + rule + "}\n";
        return Pace.secondsOf(() -> {
            publishRules();
            Wait.until(
                    table + " is built",
                    PATIENCE,
                    () -> new Jdbc(client).number("SELECT 1 FROM `" + table + "` LIMIT 1") == 1);
        });
    }

    /** Counting is slow, so it begins once the last order has changed, and counts toward the time only if it falls short. */
    private double fanOut(Connection client) throws SQLException {
        Jdbc jdbc = new Jdbc(client);
        Stopwatch clock = Stopwatch.createStarted();
        jdbc.execute("UPDATE products SET title = 'renamed' WHERE id = 1");
        String renamed = "SELECT COUNT(*) FROM wide WHERE title = 'renamed'";
        Wait.until("the last order has changed", PATIENCE, () -> jdbc.number(renamed + " AND id = " + orders) == 1);
        long[] millis = {0};
        Wait.until("all its orders have changed", PATIENCE, () -> {
            millis[0] = clock.elapsed().toMillis();
            return jdbc.number(renamed) == orders / 10;
        });
        return millis[0] / 1e3;
    }

    /** The time from a commit until the wide table shows it, again and again, once the load has run for a third of its time. */
    private void lag(Connection client, Consumer<Finding> report) throws SQLException {
        Jdbc jdbc = new Jdbc(client);
        Stopwatch clock = Stopwatch.createStarted();
        List<CompletableFuture<Long>> writers = IntStream.range(0, WRITERS)
                .mapToObj(seed ->
                        CompletableFuture.supplyAsync(() -> write(seed, clock), task -> new Thread(task).start()))
                .toList();
        List<Double> lags = new ArrayList<>();
        for (int probe = 1; clock.elapsed().toSeconds() < LOAD_SECONDS || lags.isEmpty(); probe++) {
            jdbc.execute("UPDATE orders SET amount = ? WHERE user_id = 1 AND id = ?", -probe, orders);
            long wanted = -probe;
            double lag = Pace.secondsOf(() -> Wait.until(
                    "the change has arrived",
                    PATIENCE,
                    () -> jdbc.number("SELECT amount FROM wide WHERE id = ?", orders) == wanted));
            if (clock.elapsed().toSeconds() >= LOAD_SECONDS / 3) {
                lags.add(lag);
            }
        }
        long changes = writers.stream().mapToLong(CompletableFuture::join).sum();
        String load = String.format(Locale.ROOT, " lag at %,d changes/s", changes / LOAD_SECONDS);
        report.accept(new Finding("Derived: median" + load, "s", Cost.median(lags, Double::doubleValue)).atMost(1));
        report.accept(new Finding("Derived: longest" + load, "s", Collections.max(lags)).atMost(1));
    }

    /** Updates one user's orders at a time, at its share of the rate. Gives the number of rows. */
    private long write(int seed, Stopwatch clock) {
        Random random = new Random(seed);
        long changed = 0;
        try (Connection connection = proxy.connect()) {
            Jdbc jdbc = new Jdbc(connection);
            while (clock.elapsed().toSeconds() < LOAD_SECONDS) {
                changed += jdbc.execute(
                        "UPDATE orders SET amount = amount + 1 WHERE user_id = ?",
                        2 + random.nextInt(orders / ORDERS_PER_USER - 1));
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(changed * WRITERS)
                        .dividedBy(CHANGES_PER_SECOND)
                        .minus(clock.elapsed()));
            }
            return changed;
        } catch (SQLException e) {
            throw new IllegalStateException("the load has failed", e);
        }
    }
}
