package io.shardline.it.bench;

import io.shardline.local.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Statements that read or write a million rows. */
final class Bulk {
    private static final int ROWS = 1_000_000;
    private static final int LOADED_ROWS = 300_000;

    private Bulk() {}

    static void streams(Rig rig, Consumer<Finding> report) {
        report.accept(
                read(rig, "Stream 1M rows, unordered", "SELECT * FROM events").atMost(1.1));
        report.accept(read(rig, "Stream 1M rows, ordered", "SELECT * FROM events ORDER BY id")
                .atMost(1.3));
    }

    static void groups(Rig rig, Consumer<Finding> report) {
        String groups = "SELECT %s, COUNT(*), SUM(amount) FROM events GROUP BY %1$s";
        report.accept(
                read(rig, "GROUP BY, 1,000 groups", groups.formatted("few")).atMost(1));
        report.accept(
                read(rig, "GROUP BY, 500,000 groups", groups.formatted("many")).atMost(2));
        String page = "SELECT * FROM events ORDER BY %s LIMIT "
                + Math.max(0, rig.pace().rows(ROWS) - 20) + ", 20";
        report.accept(read(rig, "Page at offset 1M, by primary key", page.formatted("id"))
                .atMost(2));
        report.accept(read(rig, "Page at offset 1M, without an index", page.formatted("amount, id"))
                .atMost(2));
    }

    private static Finding read(Rig rig, String work, String query) {
        Tables.events(rig, "events", rig.pace().rows(ROWS), rig.sharded(), rig.direct());
        List<Double> seconds =
                rig.pace().medians(rig.sharded().timed(query), rig.direct().timed(query));
        return new Finding(work, "s", seconds.get(0)).beside("direct", seconds.get(1));
    }

    static void loads(Rig rig, Consumer<Finding> report) {
        int rows = rig.pace().rows(LOADED_ROWS);
        Path lines = Tables.file(rig, "events.csv", rows, id -> Tables.event(id, rows) + "\n");
        for (String table : List.of("loaded", "indexed")) {
            Path inserts = Tables.inserts(rig, table, rows, id -> Tables.event(id, rows));
            String loadData =
                    "LOAD DATA LOCAL INFILE '%s' INTO TABLE %s FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY 0x27"
                            .formatted(lines, table);
            Path dump = rig.scratch().resolve("dump.sql");
            report.accept(load(rig, "1,000-row INSERTs", table, rows, endpoint -> endpoint.source(inserts)));
            report.accept(load(rig, "LOAD DATA", table, rows, endpoint -> endpoint.execute(loadData)));
            List<String> dumping = rig.direct().client("mariadb-dump", "--result-file=" + dump);
            Programs.run(Stream.concat(dumping.stream(), Stream.of(table)).toList());
            report.accept(load(rig, "A dump restored", table, rows, endpoint -> endpoint.source(dump)));
        }
    }

    private static Finding load(Rig rig, String work, String table, int rows, Consumer<Endpoint> loading) {
        Function<Endpoint, Pace.Figure> rate = endpoint -> () -> {
            endpoint.execute(Tables.createEvents(table));
            return rows / Pace.secondsOf(() -> loading.accept(endpoint));
        };
        List<Double> rates = rig.pace().medians(rate.apply(rig.sharded()), rate.apply(rig.direct()));
        boolean indexed = table.equals("indexed");
        return new Finding(work + (indexed ? ", global index" : ""), "rows/s", rates.get(0))
                .beside("direct", rates.get(1))
                .atLeast(indexed ? 0.35 : 0.8);
    }
}
