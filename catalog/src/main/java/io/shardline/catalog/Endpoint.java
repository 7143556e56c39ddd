package io.shardline.catalog;

import io.shardline.config.Address;
import io.shardline.config.BackendTls;
import io.shardline.config.ReplicaRule;
import io.shardline.config.Secret;
import io.shardline.config.ServerRule;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** All that decides how a JDBC connection to one address is made. */
public record Endpoint(Address address, String user, Secret password, BackendTls tls) {
    /** The proxy's own SQL must not depend on a server's global settings. */
    private static final String SESSION = "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',"
            + " sql_select_limit = 18446744073709551615, wait_timeout = 600";

    public static Endpoint of(ServerRule server, Address address) {
        return new Endpoint(address, server.user(), server.password(), server.tls());
    }

    /** The primary, then the replicas. */
    public static List<Endpoint> allOf(ServerRule server) {
        return Stream.concat(
                        Stream.of(server.primary()), server.replicas().stream().map(ReplicaRule::address))
                .map(address -> of(server, address))
                .toList();
    }

    static Endpoint primaryOf(ServerRule server) {
        return of(server, server.primary());
    }

    public String url() {
        return "jdbc:mariadb://" + address + "/";
    }

    public Properties properties() {
        Properties properties = new Properties();
        properties.setProperty("user", user);
        properties.setProperty("password", password.value());
        properties.setProperty("connectTimeout", "3000");
        properties.setProperty("socketTimeout", "10000");
        properties.setProperty("initSql", SESSION);
        properties.setProperty("allowLocalInfile", "false");
        properties.setProperty("permitRedirect", "false");
        properties.setProperty(
                "sslMode",
                switch (tls.mode()) {
                    case DISABLED -> "disable";
                    case REQUIRED -> "trust";
                    case VERIFY_CA -> "verify-ca";
                    case VERIFY_IDENTITY -> "verify-full";
                });
        if (tls.ca() != null) {
            properties.setProperty("serverSslCert", tls.ca().toString());
        }
        if (tls.serverPublicKey() == null) {
            properties.setProperty("allowPublicKeyRetrieval", "true");
        } else {
            properties.setProperty(
                    "serverRsaPublicKeyFile", tls.serverPublicKey().toString());
        }
        return properties;
    }
}
