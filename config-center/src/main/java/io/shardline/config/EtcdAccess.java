package io.shardline.config;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one etcd cluster.
 *
 * @param ca the PEM file that members' certificates are checked against; the JVM's trust store if null
 */
public record EtcdAccess(
        List<URI> endpoints,
        @Nullable Path ca,
        @Nullable ClientCertificate certificate,
        @Nullable Login login) {
    /** Two PEM files. */
    public record ClientCertificate(Path chain, Path key) {}

    public record Login(String user, Secret password) {}

    public EtcdAccess {
        endpoints = List.copyOf(endpoints);
        for (URI endpoint : endpoints) {
            if (!isEndpoint(endpoint)) {
                throw new RulesException("write each etcd endpoint as in http://127.0.0.1:2379");
            }
            if (!isTls(endpoint)
                    && (ca != null || certificate != null || endpoints.stream().anyMatch(EtcdAccess::isTls))) {
                throw new RulesException("etcd is to be reached by TLS, but " + endpoint + " is not; write https://");
            }
        }
    }

    /** With no login, and no certificates of its own. */
    public static EtcdAccess of(List<URI> endpoints) {
        return new EtcdAccess(endpoints, null, null, null);
    }

    public static boolean isEndpoint(URI url) {
        return url.getHost() != null
                && url.getPort() > 0
                && url.getUserInfo() == null
                && (isTls(url) || "http".equals(url.getScheme()));
    }

    static boolean isTls(URI endpoint) {
        return "https".equals(endpoint.getScheme());
    }
}
