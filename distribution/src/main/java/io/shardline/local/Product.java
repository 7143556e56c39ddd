package io.shardline.local;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** How a throwaway MariaDB or MySQL server is configured, wherever it runs. */
public enum Product {
    MARIADB(
            "BINLOG MONITOR, SLAVE MONITOR, REPLICATION SLAVE",
            "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s',"
                    + " MASTER_USE_GTID = slave_pos, MASTER_CONNECT_RETRY = 1",
            "SELECT @@global.gtid_binlog_pos",
            "SELECT MASTER_GTID_WAIT(?, 1) = 0",
            List.of("--innodb-log-file-size=32M", "--loose-debug-no-sync")),
    MYSQL(
            "REPLICATION CLIENT, XA_RECOVER_ADMIN, REPLICATION SLAVE",
            "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%s',"
                    + " SOURCE_PASSWORD = '%s', SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1,"
                    + " GET_SOURCE_PUBLIC_KEY = 1",
            "SELECT @@global.gtid_executed",
            "SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1) = 0",
            List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--loose-mysqlx=OFF"));

    /** The data is thrown away, so nothing waits for the disk; a commit still survives kill -9 of the server. */
    private static final List<String> COMMON_OPTIONS = List.of(
            "--character-set-server=utf8mb4",
            "--skip-name-resolve",
            "--max-allowed-packet=128M",
            "--max-connections=500",
            "--log-bin=binlog",
            "--relay-log=relay",
            "--binlog-format=ROW",
            "--log-bin-trust-function-creators=ON",
            "--sync-binlog=0",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-flush-method=nosync",
            "--innodb-use-native-aio=OFF");

    /** No SUPER, so that a write sent to a read-only replica fails. */
    private static final String PROXY_PRIVILEGES = "SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX,"
            + " REFERENCES, CREATE TEMPORARY TABLES, LOCK TABLES, EXECUTE, CREATE VIEW, SHOW VIEW, TRIGGER, CREATE ROUTINE, ALTER ROUTINE, PROCESS";

    private final String monitorPrivileges;
    private final String changeSource;
    private final String positionQuery;
    private final String reachedQuery;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> options;

    Product(
            String monitorPrivileges,
            String changeSource,
            String positionQuery,
            String reachedQuery,
            List<String> options) {
        this.monitorPrivileges = monitorPrivileges;
        this.changeSource = changeSource;
        this.positionQuery = positionQuery;
        this.reachedQuery = reachedQuery;
        this.options = options;
    }

    /** Tells the products apart by a version banner or an image name. */
    public static Product named(String text) {
        return text.toLowerCase(Locale.ROOT).contains("mariadb") ? MARIADB : MYSQL;
    }

    public List<String> options(int serverId) {
        return Stream.of(COMMON_OPTIONS, options, List.of("--server-id=" + serverId))
                .flatMap(List::stream)
                .toList();
    }

    /** Creates the accounts of {@link DatabaseServer}, outside the binary log since every server has its own. */
    public String accountsScript() {
        Account admin = DatabaseServer.ADMIN;
        Account proxy = DatabaseServer.PROXY;
        return String.join(
                ";\n",
                "SET sql_log_bin = 0",
                createUser(proxy),
                "GRANT " + PROXY_PRIVILEGES + ", " + monitorPrivileges + " ON *.* TO " + proxy.user(),
                createUser(admin),
                "GRANT ALL ON *.* TO " + admin.user() + " WITH GRANT OPTION",
                "");
    }

    private static String createUser(Account account) {
        return "CREATE USER IF NOT EXISTS " + account.user() + " IDENTIFIED BY '" + account.password() + "'";
    }

    String changeSource(Service source, Account account) {
        return String.format(
                Locale.ROOT, changeSource, source.peerHost(), source.peerPort(), account.user(), account.password());
    }

    String positionQuery() {
        return positionQuery;
    }

    /** Given a position, waits up to a second and says whether the replica has reached it. */
    String reachedQuery() {
        return reachedQuery;
    }
}
