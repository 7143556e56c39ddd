package io.shardline.migration.reshard;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.Relocation;
import io.shardline.catalog.TableMove;
import io.shardline.catalog.move.TableStatistics;
import io.shardline.migration.copy.Preflight;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.verify.report.Words;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a move would do, and what stands in its way. Reading it changes nothing. */
final class Forecast {
    /** Statistics are far off for small tables, so up to this many rows are counted. */
    private static final int COUNTED_ROWS = 10_000;

    private record Size(long rows, long bytes) {
        static final Size NONE = new Size(0, 0);

        Size plus(Size other) {
            return new Size(rows + other.rows, bytes + other.bytes);
        }

        @Override
        public String toString() {
            return "about " + Words.count(rows, "row") + ", " + Console.bytes(bytes);
        }
    }

    private final Relocation relocation;
    private final ServerPools servers;

    Forecast(Relocation relocation, ServerPools servers) {
        this.relocation = relocation;
        this.servers = servers;
    }

    String describe() throws SQLException {
        List<String> lines = new ArrayList<>(List.of("What moves:"));
        Size total = Size.NONE;
        for (TableMove move : relocation.tables()) {
            List<String> parts = new ArrayList<>();
            int staying =
                    move.shadowed().physicalTables().size() - move.targets().size();
            if (!move.targets().isEmpty()) {
                Size size = size(move.sources());
                total = total.plus(size);
                parts.add(size + ", from " + tables(move.sources()) + " to " + tables(move.targets()));
            }
            if (staying > 0) {
                parts.add(Words.count(staying, "table") + " left alone");
            }
            for (GlobalIndex index : move.indexes()) {
                parts.add("the global index on " + index + " is built from about "
                        + Words.count(size(move.holders()).rows(), "row"));
            }
            lines.add("  " + move + ": " + String.join("; ", parts));
        }
        Set<String> moving =
                relocation.tables().stream().map(TableMove::toString).collect(Collectors.toSet());
        List<String> untouched = relocation.before().databases().stream()
                .flatMap(database -> database.tables().stream())
                .filter(table -> table.schema() != null)
                .map(LogicalTable::toString)
                .filter(name -> !moving.contains(name))
                .sorted()
                .toList();
        if (!untouched.isEmpty()) {
            lines.add("What stays: " + String.join(", ", untouched));
        }
        lines.add("To copy: " + total + ". The old tables keep their space until 'finish'.");
        for (String server : receivers()) {
            if (servers.with(
                            server,
                            connection -> new Jdbc(connection).number("SELECT @@log_bin AND @@binlog_format = 'ROW'"))
                    == 0) {
                lines.add("Server " + server + " has no binary log of rows, so a rollback would have to be --offline.");
            }
        }
        return String.join("\n", lines);
    }

    private Set<String> receivers() {
        return relocation.tables().stream()
                .flatMap(move -> move.targets().stream())
                .map(table -> table.shard().server())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String tables(List<PhysicalTable> tables) {
        return Words.count(tables.size(), "table") + " on "
                + tables.stream()
                        .map(table -> table.shard().server())
                        .distinct()
                        .sorted()
                        .collect(Collectors.joining(", "));
    }

    private Size size(List<PhysicalTable> tables) throws SQLException {
        Size total = Size.NONE;
        for (PhysicalTable table : tables) {
            Part part = Part.of(table);
            long rows = servers.with(
                    part.server(),
                    connection -> new Jdbc(connection)
                            .number("SELECT COUNT(*) FROM (SELECT 1 FROM " + part.sql() + " LIMIT " + COUNTED_ROWS
                                    + ") counted"));
            total = total.plus(new Size(
                    rows < COUNTED_ROWS ? rows : Math.max(rows, statistic(table, "TABLE_ROWS")),
                    statistic(table, "DATA_LENGTH + INDEX_LENGTH")));
        }
        return total;
    }

    private long statistic(PhysicalTable table, String expression) throws SQLException {
        return TableStatistics.read(servers::connect, table, "IFNULL(" + expression + ", 0)")
                .longValue();
    }

    /** Throws unless the servers' settings and privileges allow the move. */
    void requireFeasible(boolean offline) throws SQLException {
        List<Preflight.Problem> problems = new ArrayList<>();
        for (Map.Entry<String, Set<String>> server : schemas().entrySet()) {
            problems.addAll(servers.with(
                    server.getKey(), connection -> Privileges.missing(server.getKey(), connection, server.getValue())));
        }
        problems.addAll(Preflight.check(servers, Feeds.of(relocation, servers), offline));
        if (!problems.isEmpty()) {
            throw new ReshardException("the preflight checks have failed, and nothing was changed:"
                    + problems.stream()
                            .map(each -> "\n  " + each.problem() + "\n    Remedy: " + each.remedy())
                            .collect(Collectors.joining()));
        }
    }

    /** By server, those that the move reads or writes. */
    private Map<String, Set<String>> schemas() {
        Map<String, Set<String>> schemas = new TreeMap<>();
        relocation.tables().stream()
                .flatMap(move -> Stream.concat(move.holders().stream(), move.shadowed().physicalTables().stream()))
                .map(PhysicalTable::shard)
                .forEach(shard -> schemas.computeIfAbsent(shard.server(), server -> new TreeSet<>(Set.of("_shardline")))
                        .add(shard.schema()));
        return schemas;
    }
}
