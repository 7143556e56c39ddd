package io.shardline.it.harness;

import io.shardline.local.Account;
import io.shardline.local.Service;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JDBC drivers on the class path. Connections use no TLS unless an option asks for it. */
public enum Driver {
    MARIADB("mariadb", "sslMode=disable"),
    CONNECTOR_J("mysql", "sslMode=DISABLED");

    /** A proxy that never answers fails the test, where an interrupt would not end the read. */
    private static final List<String> USUAL_OPTIONS = List.of("allowPublicKeyRetrieval=true", "socketTimeout=60000");

    private final String scheme;
    private final String withoutTls;

    Driver(String scheme, String withoutTls) {
        this.scheme = scheme;
        this.withoutTls = withoutTls;
    }

    /** Options are written {@code name=value}, and override the usual ones. The database may be empty. */
    public Connection connect(int port, Account account, String database, String... options) throws SQLException {
        return DriverManager.getConnection(url(port, database, options), account.user(), account.password());
    }

    public String url(int port, String database, String... options) {
        Map<String, String> byName = new LinkedHashMap<>();
        Stream.of(List.of(withoutTls), USUAL_OPTIONS, List.of(options))
                .flatMap(List::stream)
                .forEach(option -> byName.put(option.substring(0, option.indexOf('=')), option));
        return "jdbc:%s://%s:%d/%s?%s"
                .formatted(scheme, Service.HOST, port, database, String.join("&", byName.values()));
    }
}
