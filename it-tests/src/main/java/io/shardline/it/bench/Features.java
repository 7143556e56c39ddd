package io.shardline.it.bench;

import io.shardline.local.DatabaseServer;
import io.shardline.local.Programs;
import io.shardline.local.Wait;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;

/** The costs of features that have no target. */
final class Features {
    private static final int ROWS = 100_000;

    private Features() {}

    static void statements(Rig rig, Consumer<Finding> report) {
        int rows = rig.pace().rows(ROWS);
        Tables.events(rig, "looked_up", rows, rig.sharded(), rig.direct());
        Tables.fill(
                rig,
                "unique_keys",
                Tables.createEvents("unique_keys").replace("KEY (k)", "UNIQUE (k)"),
                rows,
                id -> Tables.event(id, rows),
                rig.sharded(),
                rig.direct());
        for (String table : List.of("segment_ids", "snowflake_ids")) {
            rig.once(
                    table,
                    at -> at.execute("CREATE TABLE " + table + " (id BIGINT AUTO_INCREMENT PRIMARY KEY, k INT)"),
                    rig.sharded(),
                    rig.direct());
        }
        Map<String, String> works = new LinkedHashMap<>();
        works.put("Read by a unique global index", "SELECT note FROM unique_keys WHERE k = ?");
        works.put("Read by another global index", "SELECT note FROM looked_up WHERE k = ?");
        works.put("Update of an indexed column", "UPDATE looked_up SET k = k + 1 WHERE id = ?");
        works.put("Update by key", "UPDATE looked_up SET amount = amount + 1 WHERE id = ?");
        works.put("Insert with a segment id", "INSERT INTO segment_ids (k) VALUES (?)");
        works.put("Insert with a snowflake id", "INSERT INTO snowflake_ids (k) VALUES (?)");
        works.put("Keyset page", "SELECT * FROM looked_up WHERE id > ? ORDER BY id LIMIT 20");
        works.forEach((work, sql) -> {
            for (Protocol protocol : Protocol.values()) {
                report.accept(rate(rig, work + ", " + protocol, sql, rows, Oltp.CLIENTS, protocol));
            }
        });
    }

    static void metadata(Rig rig, Consumer<Finding> report) {
        rig.once("altered", at -> at.execute(Tables.createEvents("altered")), rig.sharded(), rig.direct());
        Map<String, String> works = new LinkedHashMap<>();
        works.put("SHOW CREATE TABLE", "SHOW CREATE TABLE altered");
        works.put(
                "information_schema.COLUMNS",
                "SELECT * FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'altered'");
        works.put("ALTER TABLE", "ALTER TABLE altered COMMENT '{n}'");
        works.forEach((work, sql) -> report.accept(rate(rig, work, sql, 1, 1, Protocol.TEXT)));
    }

    private static Finding rate(Rig rig, String work, String sql, int ids, int clients, Protocol protocol) {
        return rate(
                rig,
                work,
                "direct",
                rig.load(rig.sharded(), sql, ids, clients, protocol),
                rig.load(rig.direct(), sql, ids, clients, protocol));
    }

    private static Finding rate(Rig rig, String work, String yardstick, Pace.Load ours, Pace.Load other) {
        List<Cost> costs = rig.pace().costs(ours, other);
        return new Finding(work, "per second", costs.get(0).eventsPerSecond())
                .beside(yardstick, costs.get(1).eventsPerSecond());
    }

    static void replicas(Rig rig, Consumer<Finding> report) {
        try (DatabaseServer primary = rig.startServer();
                DatabaseServer replica = rig.startServer(DatabaseServer.READ_ONLY)) {
            replica.replicate(primary);
            String rules = Rig.resource("rules.yaml")
                    .replace("user: shardline,", "replicas: [\"127.0.0.1:" + replica.port() + "\"], user: shardline,");
            Path file = rig.scratch().write("edited.yaml", rules);
            Endpoint proxy = rig.shardline(file, primary.port());
            int rows = Tables.sysbench(rig, proxy, rig.sharded());
            replica.awaitCaughtUp(primary);
            String pinned = "UPDATE sbtest1 SET k = k + 1 WHERE id = ?;" + Tables.POINT_SELECT;
            for (Protocol protocol : Protocol.values()) {
                Function<String, Finding> compare = sql -> rate(
                        rig,
                        (sql.equals(pinned) ? "Update and pinned read, " : "Point selects from a replica, ") + protocol,
                        "no replica",
                        rig.load(proxy, sql, rows, Oltp.CLIENTS, protocol),
                        rig.load(rig.sharded(), sql, rows, Oltp.CLIENTS, protocol));
                replica.awaitCaughtUp(primary);
                report.accept(compare.apply(Tables.POINT_SELECT));
                report.accept(compare.apply(pinned));
            }
            report.accept(new Finding(
                    "A rules edit, until it is served",
                    "s",
                    rig.pace().medians(() -> edit(rig, rules, proxy)).get(0)));
            Objects.requireNonNull(proxy.proxy()).close();
        }
    }

    private static double edit(Rig rig, String rules, Endpoint proxy) {
        String database = "added_" + System.nanoTime();
        return Pace.secondsOf(() -> {
            rig.scratch()
                    .write(
                            "edited.yaml",
                            rules + "  %s: {shards: {s0: {server: db, schema: %1$s}}}\n".formatted(database));
            Wait.until("the edit is served", () -> {
                proxy.in(database).connect().close();
                return true;
            });
        });
    }

    static void tls(Rig rig, Consumer<Finding> report) {
        Path key = rig.scratch().resolve("tls.key");
        Path certificate = rig.scratch().resolve("tls.crt");
        Programs.run(List.of(
                Programs.require("openssl", "openssl"),
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=localhost",
                "-keyout",
                key.toString(),
                "-out",
                certificate.toString()));
        try (DatabaseServer server = rig.startServer("--ssl-key=" + key, "--ssl-cert=" + certificate)) {
            String rules =
                    Rig.resource("rules.yaml").replace("user: shardline,", "tls: {mode: required}, user: shardline,")
                            + "proxy: {tls: {certificate: \"%s\", key: \"%s\"}}\n".formatted(certificate, key);
            Endpoint proxy = rig.shardline(rules, server.port());
            server.execute("CREATE SCHEMA direct");
            Endpoint direct = new Endpoint(server.port(), "direct", null);
            int rows = rig.pace().rows(ROWS);
            Tables.events(rig, "events", rows, proxy, direct);
            String point = "SELECT note FROM events WHERE id = ?";
            for (Protocol protocol : Protocol.values()) {
                Function<Endpoint, Pace.Load> load = at -> rig.load(at, point, rows, Oltp.CLIENTS, protocol);
                report.accept(rate(
                        rig,
                        "Point selects, TLS to the server, " + protocol,
                        "direct, no TLS",
                        load.apply(proxy),
                        load.apply(direct)));
            }
            Function<Endpoint, Pace.Figure> stream = at -> () -> Pace.secondsOf(
                    () -> at.source(Path.of("/dev/null"), "--ssl", "--execute=" + "SELECT * FROM events;".repeat(10)));
            List<Double> seconds = rig.pace().medians(stream.apply(proxy), stream.apply(direct));
            report.accept(new Finding("Stream 1M rows, TLS on both sides", "s", seconds.get(0))
                    .beside("direct, TLS", seconds.get(1)));
            Objects.requireNonNull(proxy.proxy()).close();
        }
    }
}
