package io.shardline.local;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A throwaway MariaDB or MySQL server with a row-based binary log and GTIDs. */
public final class DatabaseServer implements AutoCloseable {
    /** May do anything, on every server that this JVM starts. */
    public static final Account ADMIN = Account.withRandomPassword("admin");

    /** Has what the proxy needs and no more, on every server that this JVM starts. */
    public static final Account PROXY = Account.withRandomPassword("shardline");

    /** The option for a replica. Without it a restarted one is writable, and so claims to be the primary. */
    public static final String READ_ONLY = "--read-only";

    private final Service service;
    private final Product product;

    /** Takes a service that is starting with {@link Product#accountsScript()}, and waits for it. */
    public DatabaseServer(Service service, Product product) {
        this.service = service;
        this.product = product;
        awaitLogin();
    }

    public int port() {
        return service.port();
    }

    public Product product() {
        return product;
    }

    /** Connects as {@link #ADMIN}, with no current database. */
    public Connection connect() throws SQLException {
        return connect(Service.HOST + ":" + port(), ADMIN, "");
    }

    /** Connects to anything that speaks the MySQL protocol. */
    public static Connection connect(String hostAndPort, Account account, String database) throws SQLException {
        String url = "jdbc:mariadb://" + hostAndPort + "/" + database + "?sslMode=disable&allowPublicKeyRetrieval=true";
        return DriverManager.getConnection(url, account.user(), account.password());
    }

    /** Runs the statements in order on one new connection. */
    public void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /** The first column of the query's rows. */
    public List<String> column(String query) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /** Makes this server a read-only replica that replays the primary's binary log from its start. */
    public void replicate(DatabaseServer primary) {
        execute("SET GLOBAL read_only = ON", product.changeSource(primary.service, ADMIN));
        startReplication();
    }

    public void startReplication() {
        execute("START REPLICA");
    }

    public void stopReplication() {
        execute("STOP REPLICA");
    }

    /** Returns once this replica has applied all that the primary had logged at the call. */
    public void awaitCaughtUp(DatabaseServer primary) {
        String position = primary.column(product.positionQuery()).get(0);
        Wait.until("the replica has reached " + position, () -> {
            try (Connection connection = connect();
                    PreparedStatement reached = connection.prepareStatement(product.reachedQuery())) {
                reached.setString(1, position);
                try (ResultSet row = reached.executeQuery()) {
                    return row.next() && row.getBoolean(1);
                }
            }
        });
    }

    /** Crashes the server. */
    public void kill() {
        service.kill();
    }

    /** Leaves the server's connections open and unanswered, as SIGSTOP does. */
    public void freeze() {
        service.freeze();
    }

    /** Brings a killed or frozen server back, on its port and with its data; does nothing to a running one. */
    public void start() {
        service.start();
        awaitLogin();
    }

    @Override
    public void close() {
        service.close();
    }

    private void awaitLogin() {
        service.await("the database server", () -> {
            connect().close();
            return true;
        });
    }

    private LocalClusterException failed(SQLException cause) {
        return new LocalClusterException("a statement failed on the database server at port " + port(), cause);
    }
}
