package io.shardline.migration.table;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.shardline.catalog.Endpoint;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.TableDefinitions;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.catalog.flavor.ReplicationChannel;
import io.shardline.config.Rules;
import io.shardline.routing.schema.TableSchema;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.MariaDbDataSource;

/** Pooled connections to the writable node of each named server, opened on first use, in sessions that lose nothing. */
public final class ServerPools implements AutoCloseable {
    private static final String LENIENT_MODES = "NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION";
    static final String LENIENT = "SET SESSION sql_mode = '" + LENIENT_MODES + "'";
    static final String STRICT = "SET SESSION sql_mode = 'STRICT_ALL_TABLES," + LENIENT_MODES + "'";

    /** The settings that the SQL of this package relies on. Rows arrive in any order, so foreign keys are not checked. */
    public static final String SESSION = STRICT + ", time_zone = '+00:00', foreign_key_checks = 0, unique_checks = 1,"
            + " sql_safe_updates = 0, sql_auto_is_null = 0";

    private static final String LIMITS = ", sql_select_limit = 18446744073709551615, sql_big_selects = 1,"
            + " wait_timeout = 600, net_write_timeout = 600, completion_type = 0";
    private static final String MARIADB = ", in_predicate_conversion_threshold = 0, max_statement_time = 0";
    private static final String MYSQL = ", range_optimizer_max_mem_size = 0, max_execution_time = 0";
    private static final int MAX_CONNECTIONS = 32;
    private static final Duration LONGEST_STATEMENT = Duration.ofMinutes(10);

    /** Just over the servers' usual limit on a wait for a lock. */
    private static final int BRIEF_MILLIS = 60_000;

    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private record Node(Endpoint endpoint, String session) {}

    private record Pool(Node node, HikariDataSource connections) {}

    private final Map<String, Server> servers = new LinkedHashMap<>();
    private final ConnectionGuard guard;

    /** @param nodes for each server its primary, and then its replicas */
    public ServerPools(Map<String, List<Endpoint>> nodes, ConnectionGuard guard) {
        this.guard = guard;
        nodes.forEach((name, endpoints) -> servers.put(name, new Server(name, List.copyOf(endpoints))));
    }

    /** The servers of all these rules. Where two have a server of one name, the later counts. */
    public static ServerPools of(ConnectionGuard guard, Rules... rules) {
        Map<String, List<Endpoint>> nodes = new LinkedHashMap<>();
        for (Rules each : rules) {
            each.servers().forEach((name, server) -> nodes.put(name, Endpoint.allOf(server)));
        }
        return new ServerPools(nodes, guard);
    }

    /** A pooled connection in autocommit mode, to be closed. */
    public Connection connect(String server) throws SQLException {
        return named(server).pool().connections().getConnection();
    }

    /** For short statements, so that a server which has gone silent is given up soon. */
    public Connection connectBriefly(String server) throws SQLException {
        Connection connection = connect(server);
        try {
            connection.setNetworkTimeout(Runnable::run, BRIEF_MILLIS);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    public <T> T with(String server, Work<T> work) throws SQLException {
        try (Connection connection = connect(server)) {
            return work.run(connection);
        }
    }

    /** A connection of the caller's own, outside the pool: for locks, and for other settings. */
    public Connection dedicated(String server) throws SQLException {
        return open(named(server).pool().node());
    }

    /** The nodes of a server other than the one in use. */
    public List<Endpoint> replicas(String server) throws SQLException {
        Server found = named(server);
        Endpoint used = found.pool().node().endpoint();
        return found.endpoints.stream().filter(node -> !node.equals(used)).toList();
    }

    /** Looks for the writable node again, after a failure. If it is another, connections to the former are closed. */
    public void relocate(String server) throws SQLException {
        named(server).relocate();
    }

    /** Empty if there is no such table. */
    public Optional<TableSchema> definition(Part part) throws SQLException {
        return with(
                part.server(), connection -> TableDefinitions.read(new Jdbc(connection), part.schema(), part.table()));
    }

    /** Runs a CREATE TABLE IF NOT EXISTS in {@code _shardline}, which a server that is new may still lack. */
    public void createOwnTable(String server, String statement) throws SQLException {
        try (Connection connection = connect(server)) {
            Jdbc jdbc = new Jdbc(connection);
            if (jdbc.list("SHOW SCHEMAS LIKE '\\_shardline'", row -> 0).isEmpty()) {
                jdbc.execute("CREATE SCHEMA IF NOT EXISTS _shardline CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
            }
            jdbc.execute(statement);
        }
    }

    public static boolean isProxy(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductVersion().endsWith("-Shardline");
    }

    private Server named(String server) {
        return Objects.requireNonNull(servers.get(server), () -> "no server " + server);
    }

    private Connection open(Node node) throws SQLException {
        Properties properties = node.endpoint().properties();
        properties.setProperty("initSql", node.session());
        properties.setProperty("socketTimeout", Long.toString(LONGEST_STATEMENT.toMillis()));
        properties.setProperty("useAffectedRows", "true");
        Connection connection = DriverManager.getConnection(node.endpoint().url(), properties);
        try {
            guard.admit(connection);
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public void close() {
        servers.values().forEach(Server::close);
    }

    private final class Server {
        private final String name;
        private final List<Endpoint> endpoints;
        private volatile @Nullable Pool pool;
        private boolean closed;

        Server(String name, List<Endpoint> endpoints) {
            this.name = name;
            this.endpoints = endpoints;
        }

        Pool pool() throws SQLException {
            Pool open = pool;
            return open == null ? relocate() : open;
        }

        synchronized Pool relocate() throws SQLException {
            if (closed) {
                throw new SQLNonTransientConnectionException("the connections to server " + name + " are closed");
            }
            Node node = locate();
            Pool former = pool;
            if (former != null && former.node().equals(node)) {
                return former;
            }
            HikariConfig config = new HikariConfig();
            config.setPoolName("shardline-move-" + name);
            config.setDataSource(new MariaDbDataSource() {
                @Override
                public Connection getConnection() throws SQLException {
                    return open(node);
                }
            });
            config.setMaximumPoolSize(MAX_CONNECTIONS);
            config.setMinimumIdle(1);
            config.setIdleTimeout(Duration.ofMinutes(2).toMillis());
            config.setConnectionTimeout(Duration.ofSeconds(10).toMillis());
            config.setInitializationFailTimeout(-1);
            Pool opened = new Pool(node, new HikariDataSource(config));
            pool = opened;
            if (former != null) {
                former.connections().close();
            }
            return opened;
        }

        /** The primary if it is writable; else a replica that has been promoted; else the primary, for reading. */
        private Node locate() throws SQLException {
            Node readOnly = null;
            SQLException failure = null;
            for (Endpoint endpoint : endpoints) {
                boolean primary = endpoint.equals(endpoints.get(0));
                try (Connection connection = DriverManager.getConnection(endpoint.url(), endpoint.properties())) {
                    Jdbc jdbc = new Jdbc(connection);
                    Node node = new Node(endpoint, session(connection));
                    // A replica that merely lacks read_only still follows its source.
                    if (endpoints.size() == 1
                            || (!jdbc.isReadOnly()
                                    && (primary
                                            || Flavor.of(connection).channels(connection).stream()
                                                    .noneMatch(ReplicationChannel::running)))) {
                        return node;
                    }
                    readOnly = primary ? node : readOnly;
                } catch (SQLException e) {
                    failure = primary ? e : failure;
                }
            }
            if (readOnly != null) {
                return readOnly;
            }
            SQLException cause = Objects.requireNonNull(failure);
            throw new SQLNonTransientConnectionException(
                    "cannot reach server " + name + " at " + endpoints.get(0).address() + ": " + cause.getMessage(),
                    cause.getSQLState(),
                    cause.getErrorCode(),
                    cause);
        }

        /** READ COMMITTED locks no gaps, but a server that logs statements refuses writes under it. */
        private static String session(Connection connection) throws SQLException {
            if (isProxy(connection)) {
                return SESSION;
            }
            Jdbc jdbc = new Jdbc(connection);
            boolean statements = jdbc.number("SELECT @@log_bin AND @@binlog_format = 'STATEMENT'") == 1;
            return SESSION + LIMITS + (jdbc.version().mariaDb() ? MARIADB : MYSQL) + ", "
                    + Flavor.of(connection).isolationVariable()
                    + (statements ? " = 'REPEATABLE-READ'" : " = 'READ-COMMITTED'");
        }

        synchronized void close() {
            closed = true;
            Pool open = pool;
            pool = null;
            if (open != null) {
                open.connections().close();
            }
        }
    }
}
