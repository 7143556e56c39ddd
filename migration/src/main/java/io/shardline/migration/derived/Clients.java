package io.shardline.migration.derived;

import com.google.common.base.Splitter;
import io.shardline.catalog.Endpoint;
import io.shardline.catalog.Jdbc;
import io.shardline.config.Address;
import io.shardline.config.BackendTls;
import io.shardline.config.Maintainer;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.lex.SqlText;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The maintainer's sessions on its proxy, opened as needed. For any thread. */
final class Clients implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Clients.class);
    private static final int FETCH_ROWS = 1000;

    interface Rows {
        void read(ResultSet result) throws SQLException;
    }

    private final Office office;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();
    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    Clients(Office office) {
        this.office = office;
    }

    void execute(String statement) throws SQLException {
        with(session -> execute(session, statement));
    }

    /** The result is streamed, and not yet on its first row. */
    void query(String query, Rows rows) throws SQLException {
        with(session -> query(session, query, rows));
    }

    /**
     * The same in a transaction, which a successor can end. It is also spared the global indexes that are not unique, whose
     * entries can be committed later than their rows.
     */
    void queryInTransaction(String query, Rows rows) throws SQLException {
        with(session -> {
            execute(session, "START TRANSACTION READ ONLY");
            query(session, query, rows);
            return execute(session, "COMMIT");
        });
    }

    private static boolean query(Connection session, String query, Rows rows) throws SQLException {
        // Closing it would read what is left after a failure, which ends the session anyway.
        Statement statement = verbatim(session);
        statement.setFetchSize(FETCH_ROWS);
        rows.read(statement.executeQuery(query));
        statement.close();
        return true;
    }

    /** A session in which the work fails is ended, and its transaction with it. */
    <T> T with(ServerPools.Work<T> work) throws SQLException {
        Connection kept = idle.pollFirst();
        Connection session = kept != null ? kept : connect();
        try {
            T result = work.run(session);
            idle.addFirst(session);
            return result;
        } catch (SQLException | RuntimeException e) {
            end(session);
            throw e;
        }
    }

    /** Gives the number of rows that it changed. */
    static long execute(Connection session, String sql) throws SQLException {
        try (Statement statement = verbatim(session)) {
            statement.execute(sql);
            return statement.getLargeUpdateCount();
        }
    }

    /** The proxy's message, without what the driver puts before it. */
    static String reasonOf(SQLException failure) {
        return String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", "");
    }

    private static Statement verbatim(Connection session) throws SQLException {
        Statement statement = session.createStatement();
        statement.setEscapeProcessing(false);
        return statement;
    }

    private Connection connect() throws SQLException {
        InetSocketAddress bound = office.home().address();
        InetAddress host =
                bound.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound.getAddress();
        Endpoint proxy = new Endpoint(
                new Address(host.getHostAddress(), bound.getPort()),
                Maintainer.USER,
                Maintainer.password(),
                BackendTls.DISABLED);
        Properties properties = proxy.properties();
        properties.remove("initSql");
        properties.setProperty("connectTimeout", "30000");
        properties.setProperty("socketTimeout", "0");
        properties.setProperty("tinyInt1isBit", "false");
        properties.setProperty("yearIsDateType", "false");
        Connection session = DriverManager.getConnection(proxy.url(), properties);
        open.add(session);
        try {
            if (closed) {
                throw new SQLException("this proxy is no longer the maintainer");
            }
            prepare(session);
            return session;
        } catch (SQLException e) {
            end(session);
            throw e;
        }
    }

    /**
     * A SELECT must mean what it does to a new client, though it is part of an INSERT: a strict mode would make errors of
     * its warnings. READ COMMITTED takes no locks on the sources, but a server that logs statements refuses writes under it.
     */
    private void prepare(Connection session) throws SQLException {
        Jdbc jdbc = new Jdbc(session);
        execute(session, "USE " + SqlText.quoteName(office.database()));
        String modes = Splitter.on(',')
                .splitToStream(jdbc.list("SELECT @@global.sql_mode", row -> row.getString(1))
                        .get(0))
                .filter(mode -> !mode.startsWith("STRICT_") && !mode.equals("TRADITIONAL"))
                .collect(Collectors.joining(","));
        execute(
                session,
                "SET SESSION sql_mode = '" + modes
                        + "', time_zone = DEFAULT, sql_safe_updates = 0, sql_big_selects = 1");
        if (jdbc.number("SELECT @@global.log_bin AND @@global.binlog_format = 'STATEMENT'") == 0) {
            execute(session, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
        }
    }

    /** Ends the sessions that are not in use. */
    void release() {
        for (Connection session = idle.pollFirst(); session != null; session = idle.pollFirst()) {
            end(session);
        }
    }

    private void end(Connection session) {
        open.remove(session);
        try {
            session.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("Cannot end a session of the maintainer", e);
        }
    }

    /** Statements that are running fail. */
    @Override
    public void close() {
        closed = true;
        open.forEach(this::end);
    }
}
