package io.shardline.migration.copy;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.catalog.flavor.SchemaFilter;
import io.shardline.migration.stream.LostPositionException;
import io.shardline.migration.stream.SourceLog;
import io.shardline.migration.table.Column;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.table.UnfitDataException;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds what would keep a flow from being right, before it starts. It writes nothing, and targets need not exist yet. */
public final class Preflight {
    private static final String OFFLINE = ", or reshard with --offline";
    private static final String SETTINGS = "SHOW GLOBAL VARIABLES WHERE variable_name IN"
            + " ('log_bin', 'binlog_format', 'binlog_row_image', 'binlog_order_commits', 'server_id')";
    private static final String CASCADES = "SELECT constraint_name FROM information_schema.referential_constraints"
            + " WHERE constraint_schema = ? AND table_name = ? AND NOT (update_rule IN ('RESTRICT', 'NO ACTION')"
            + " AND delete_rule IN ('RESTRICT', 'NO ACTION'))";
    private static final String VERSIONED = "SELECT COUNT(*) FROM information_schema.tables"
            + " WHERE table_schema = ? AND table_name = ? AND table_type = 'SYSTEM VERSIONED'";

    public record Problem(String problem, String remedy) {}

    private interface Probe {
        void run() throws SQLException;
    }

    private final ServerPools servers;
    private final boolean offline;

    /** Ends a remedy with the way to do without the log. */
    private final String otherwise;

    private final Set<Problem> problems = new LinkedHashSet<>();

    private Preflight(ServerPools servers, boolean offline, String otherwise) {
        this.otherwise = otherwise;
        this.servers = servers;
        this.offline = offline;
    }

    /** Empty if the flow can run. */
    public static List<Problem> check(ServerPools servers, List<Feed> feeds, boolean offline) throws SQLException {
        Preflight preflight = new Preflight(servers, offline, OFFLINE);
        for (Feed feed : feeds) {
            for (Part part : feed.source().distinctParts()) {
                preflight.checkTable(feed.source(), part);
            }
            preflight.checkFit(feed);
        }
        if (!offline) {
            preflight.checkLogs(feeds.stream().map(Feed::source).toList());
        }
        return List.copyOf(preflight.problems);
    }

    /**
     * Empty if the changes of these tables can be followed.
     *
     * @param otherwise ends a remedy with the way to do without the log
     */
    public static List<Problem> checkStream(ServerPools servers, List<Dataset> sources, String otherwise)
            throws SQLException {
        Preflight preflight = new Preflight(servers, false, otherwise);
        preflight.checkLogs(sources);
        return List.copyOf(preflight.problems);
    }

    private void checkLogs(List<Dataset> sources) throws SQLException {
        Map<String, Set<String>> schemas = new TreeMap<>();
        sources.stream()
                .flatMap(source -> source.distinctParts().stream())
                .forEach(part -> schemas.computeIfAbsent(part.server(), first -> new TreeSet<>(Set.of("_shardline")))
                        .add(part.schema()));
        for (Map.Entry<String, Set<String>> server : schemas.entrySet()) {
            checkLog(server.getKey(), server.getValue());
        }
    }

    private void add(String problem, String remedy) {
        problems.add(new Problem(problem, remedy));
    }

    private void checkFit(Feed feed) {
        boolean indexed = feed.targets().stream().anyMatch(target -> target.index() != null);
        if (feed.source().key().isEmpty() && (!offline || indexed)) {
            add(
                    feed.source()
                            + " has neither a primary key nor a unique key of whole NOT NULL columns, so its rows cannot be told apart",
                    "add a primary key" + (indexed ? "" : OFFLINE));
            return;
        }
        try {
            Feed.transfers(servers, List.of(feed));
        } catch (UnfitDataException e) {
            add(String.valueOf(e.getMessage()), "make the definitions fit");
        }
    }

    private void checkTable(Dataset source, Part part) throws SQLException {
        Optional<TableSchema> found = servers.definition(part);
        if (found.isEmpty()) {
            found = servers.definition(source.fenced(part));
        }
        if (found.isEmpty()) {
            add("there is no table " + part, "create it, or grant SELECT on it");
            return;
        }
        if (!layout(found.get()).equals(layout(source.schema()))) {
            add(
                    part + " does not have the columns of " + source + ", with the same types and in the same order",
                    "alter it to match");
        }
        try (Connection connection = servers.connect(part.server())) {
            Jdbc jdbc = new Jdbc(connection);
            if (jdbc.number(VERSIONED, part.schema(), part.table()) > 0) {
                add(
                        part + " is system-versioned, and its history would be lost",
                        "ALTER TABLE ... DROP SYSTEM VERSIONING");
            }
            if (offline) {
                return;
            }
            for (String name : jdbc.list(CASCADES, row -> row.getString(1), part.schema(), part.table())) {
                add(
                        "foreign key '" + name + "' of " + part + " cascades, which changes rows without logging them",
                        "declare it with RESTRICT" + otherwise);
            }
        }
        if (found.get().columns().stream()
                .anyMatch(column -> column.columnType().contains("mariadb-5.3"))) {
            add(
                    part + " stores times in the format of MariaDB 5.3, whose log cannot be read",
                    "ALTER TABLE ... FORCE" + otherwise);
        }
    }

    /** All that decides how values are read and logged. */
    private static List<String> layout(TableSchema table) {
        return table.columns().stream()
                .map(column -> column.name().toLowerCase(Locale.ROOT) + " " + new Column(column).type() + " "
                        + column.charset())
                .toList();
    }

    private void checkLog(String server, Set<String> schemas) throws SQLException {
        String subject = "server " + server;
        try (Connection connection = servers.connect(server)) {
            Jdbc jdbc = new Jdbc(connection);
            Map<String, String> settings = new HashMap<>();
            jdbc.list(SETTINGS, row -> settings.put(row.getString(1), row.getString(2)));
            if (!"ON".equals(settings.get("log_bin"))) {
                add(
                        subject + " writes no binary log (log_bin is OFF)",
                        "start it with --log-bin --binlog-format=ROW" + otherwise);
                return;
            }
            require(subject, settings, "binlog_format", "ROW");
            require(subject, settings, "binlog_row_image", "FULL", "NOBLOB");
            require(subject, settings, "binlog_order_commits", "ON");
            if ("0".equals(settings.get("server_id"))) {
                add(
                        subject + " has server_id 0, and so refuses readers of its log",
                        "SET GLOBAL server_id to another number");
            }
            String account =
                    jdbc.list("SELECT CURRENT_USER()", row -> row.getString(1)).get(0);
            boolean mariaDb = jdbc.version().mariaDb();
            boolean monitors = permitted(subject, account, mariaDb ? "BINLOG MONITOR" : "REPLICATION CLIENT", () -> {
                SchemaFilter filter =
                        Flavor.of(connection).binaryLog(connection).filter();
                schemas.stream()
                        .filter(schema -> !filter.passes(schema))
                        .forEach(schema -> add(
                                subject + " does not log schema " + schema,
                                "remove binlog-do-db and binlog-ignore-db" + otherwise));
            });
            permitted(subject, account, "XA_RECOVER_ADMIN", () -> jdbc.list("XA RECOVER", row -> 0));
            if (jdbc.isReadOnly()) {
                add(subject + " is read-only", "give its primary's address" + otherwise);
            } else if (monitors) {
                permitted(subject, account, "REPLICATION SLAVE", new SourceLog(servers, server)::tryReading);
            }
        }
    }

    /** A setting that this product lacks passes. */
    private void require(String subject, Map<String, String> settings, String name, String... allowed) {
        String value = settings.getOrDefault(name, allowed[0]);
        if (Arrays.stream(allowed).noneMatch(value::startsWith)) {
            add(
                    subject + " has " + name + " = " + value,
                    "SET GLOBAL " + name + " = '" + allowed[0]
                            + "' and restart the proxies, as open sessions keep the old value" + otherwise);
        }
    }

    private boolean permitted(String subject, String account, String privilege, Probe probe) throws SQLException {
        try {
            probe.run();
            return true;
        } catch (SQLNonTransientConnectionException | LostPositionException e) {
            throw e;
        } catch (SQLException refused) {
            int at = account.lastIndexOf('@');
            add(
                    "on " + subject + ", " + account + " lacks " + privilege + " (" + refused.getMessage() + ")",
                    "GRANT " + privilege + " ON *.* TO " + SqlText.quoteName(account.substring(0, at)) + "@"
                            + SqlText.quoteName(account.substring(at + 1)) + otherwise);
            return false;
        }
    }
}
