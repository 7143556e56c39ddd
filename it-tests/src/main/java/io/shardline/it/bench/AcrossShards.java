package io.shardline.it.bench;

import io.shardline.local.DatabaseServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Joins across layouts, and transactions across servers. */
final class AcrossShards {
    private static final int ORDERS = 100_000;
    private static final int ORDERS_PER_USER = 100;
    private static final String JOIN =
            "SELECT o.id, o.amount, m.name FROM orders_%d o JOIN merchants_%1$d m ON m.id = o.merchant_id WHERE o.user_id = ?";
    private static final Duration DELAY = Duration.ofMillis(20);
    private static final int ACCOUNTS = 50_000;
    private static final String TWO_SERVERS = """
            users:
              shardline: {password: "${DB_PASSWORD}"}
            servers:
              db0: {primary: "127.0.0.1:${DB_PORT}", user: shardline, password: "${DB_PASSWORD}"}
              db1: {primary: "127.0.0.1:%d", user: shardline, password: "${DB_PASSWORD}"}
            databases:
              sharded:
                shards: {s0: {server: db0, schema: bank}, s1: {server: db1, schema: bank}}
                default-shard: s0
                layouts:
                  halves: {function: range, ranges: [{below: 0, shard: s0}, {shard: s1}]}
                tables:
                  accounts: {layout: halves, key: id}
            """;

    private AcrossShards() {}

    static void joins(Rig rig, Consumer<Finding> report) throws IOException {
        List<Cost> costs =
                rig.pace().costs(join(rig, rig.sharded(), 1), join(rig, rig.sharded(), 10), join(rig, rig.direct(), 1));
        double micros = costs.get(0).latencyMicros();
        report.accept(new Finding("Indexed join, 100 rows", "µs", micros)
                .beside("direct", costs.get(2).latencyMicros()));
        report.accept(new Finding(
                        "Indexed join, tables 10 times the size",
                        "µs",
                        costs.get(1).latencyMicros())
                .beside("the smaller", micros)
                .atMost(1.1));
        try (DatabaseServer server = rig.startServer();
                SlowLink link = new SlowLink(server.port())) {
            Endpoint distant = rig.shardline(Rig.resource("rules.yaml"), link.port());
            Pace.Load join = join(rig, distant, 1);
            join.run(1);
            double near = join.run(1).latencyMicros();
            link.setDelay(DELAY);
            join.run(1);
            double trips = (join.run(rig.pace().seconds()).latencyMicros() - near) * 1e3 / DELAY.toNanos();
            report.accept(new Finding("Indexed join, 100 rows", "round trips", Math.rint(trips)).atMost(3));
            Objects.requireNonNull(distant.proxy()).close();
        }
    }

    private static Pace.Load join(Rig rig, Endpoint endpoint, int times) {
        int orders = rig.pace().rows(ORDERS) * times;
        int merchants = Math.max(1, orders / 10);
        int users = Math.max(1, orders / ORDERS_PER_USER);
        Tables.fill(
                rig,
                "orders_" + times,
                "CREATE TABLE orders_%d (id INT PRIMARY KEY, user_id INT NOT NULL, merchant_id INT NOT NULL, amount DECIMAL(10, 2), KEY (user_id))"
                        .formatted(times),
                orders,
                id -> id + "," + ((id - 1) / ORDERS_PER_USER + 1) + "," + (id * 7919L % merchants + 1) + "," + id % 997,
                endpoint);
        Tables.fill(
                rig,
                "merchants_" + times,
                "CREATE TABLE merchants_%d (id INT PRIMARY KEY, name VARCHAR(40))".formatted(times),
                merchants,
                id -> id + ",'merchant " + id + "'",
                endpoint);
        return rig.load(endpoint, JOIN.formatted(times), users, 1, Protocol.TEXT);
    }

    static void transfers(Rig rig, Consumer<Finding> report) {
        try (DatabaseServer first = rig.startServer();
                DatabaseServer second = rig.startServer()) {
            Endpoint bank = rig.shardline(TWO_SERVERS.formatted(second.port()), first.port());
            int accounts = rig.pace().rows(ACCOUNTS);
            Tables.fill(
                    rig,
                    "accounts",
                    "CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL)",
                    2 * accounts + 1,
                    id -> id - accounts - 1 + ",0",
                    bank);
            String updates =
                    "UPDATE accounts SET balance = balance - 1 WHERE id = -?;UPDATE accounts SET balance = balance + 1 WHERE id = ?";
            List<Cost> costs = rig.pace()
                    .costs(
                            rig.load(bank, "BEGIN;" + updates + ";COMMIT", accounts, Oltp.CLIENTS, Protocol.TEXT),
                            rig.load(bank, updates, accounts, Oltp.CLIENTS, Protocol.TEXT));
            report.accept(new Finding(
                            "Transfer across two servers",
                            "per second",
                            costs.get(0).eventsPerSecond())
                    .beside("two commits", costs.get(1).eventsPerSecond())
                    .atLeast(0.5));
            Objects.requireNonNull(bank.proxy()).close();
        }
    }
}
