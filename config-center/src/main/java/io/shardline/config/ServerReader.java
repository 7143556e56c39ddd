package io.shardline.config;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the entries of {@code servers}, which may not share an address. */
final class ServerReader {
    static final int MAX_POOL_SIZE = 100_000;

    private static final int DEFAULT_PORT = 3306;
    private static final int MAX_WEIGHT = 10_000;
    private static final Duration DEFAULT_MAX_LAG = Duration.ofSeconds(5);

    private final Map<Address, Integer> linesByAddress = new HashMap<>();

    ServerRule read(String name, YamlValue value) {
        YamlMapping server = value.mapping(
                "primary",
                "primary-weight",
                "replicas",
                "user",
                "password",
                "pool",
                "tls",
                "max-lag",
                "pin-window",
                "disk");
        List<YamlValue> replicas =
                server.unlessBlank("replicas").map(YamlValue::items).orElse(List.of());
        return new ServerRule(
                Names.label(name, value),
                address(server.required("primary")),
                weight(server, "primary-weight", 0),
                replicas.stream().map(this::replica).toList(),
                server.required("user").text(),
                new Secret(server.required("password").text()),
                server.unlessBlank("pool").map(ServerReader::pool).orElse(PoolRule.DEFAULT),
                server.optional("tls").map(ServerReader::tls).orElse(BackendTls.DISABLED),
                server.optional("max-lag").map(YamlValue::positiveDuration).orElse(DEFAULT_MAX_LAG),
                server.optional("pin-window").map(YamlValue::duration).orElse(Duration.ZERO),
                server.optional("disk").map(YamlValue::size).orElse(0L));
    }

    private ReplicaRule replica(YamlValue value) {
        if (!value.isMapping()) {
            return new ReplicaRule(address(value), 1);
        }
        YamlMapping replica = value.mapping("address", "weight");
        return new ReplicaRule(address(replica.required("address")), weight(replica, "weight", 1));
    }

    private static int weight(YamlMapping owner, String key, int otherwise) {
        return owner.optional(key).map(weight -> weight.integer(0, MAX_WEIGHT)).orElse(otherwise);
    }

    private Address address(YamlValue value) {
        Address address = Addresses.read(value, DEFAULT_PORT);
        Integer first = linesByAddress.put(address, value.line());
        if (first != null) {
            throw value.error(address + " is also given on line " + first
                    + "; list each server once, and put several shards on it");
        }
        return address;
    }

    private static PoolRule pool(YamlValue value) {
        YamlMapping pool = value.mapping("size", "wait-timeout", "idle-timeout");
        PoolRule defaults = PoolRule.DEFAULT;
        return new PoolRule(
                pool.optional("size")
                        .map(size -> size.integer(1, MAX_POOL_SIZE))
                        .orElse(defaults.size()),
                pool.optional("wait-timeout").map(YamlValue::positiveDuration).orElse(defaults.waitTimeout()),
                pool.optional("idle-timeout").map(YamlValue::positiveDuration).orElse(defaults.idleTimeout()));
    }

    private static BackendTls tls(YamlValue value) {
        YamlMapping tls = value.mapping("mode", "ca", "server-public-key");
        BackendTls.Mode mode = tls.optional("mode")
                .map(given -> given.choice(BackendTls.Mode.class))
                .orElse(BackendTls.Mode.VERIFY_IDENTITY);
        if (tls.has("ca") && (mode == BackendTls.Mode.DISABLED || mode == BackendTls.Mode.REQUIRED)) {
            throw tls.required("ca")
                    .error("this mode checks no certificate; use verify-identity or verify-ca, or remove 'ca'");
        }
        return new BackendTls(
                mode,
                tls.optional("ca").map(YamlValue::file).orElse(null),
                tls.optional("server-public-key").map(YamlValue::file).orElse(null));
    }
}
