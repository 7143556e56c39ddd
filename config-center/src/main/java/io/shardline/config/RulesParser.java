package io.shardline.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the rules from YAML, with every check that needs no server. */
public final class RulesParser {
    private static final int FORMAT = 1;
    private static final int REDIS_PORT = 6379;
    private static final int MAX_GATHERED_ROWS = 999_999_999;

    private RulesParser() {}

    /**
     * Parses a whole document.
     *
     * @param environment the values of {@code ${NAME}}
     * @throws RulesException at the first fault, with its line, its key and the fix
     */
    public static Rules parse(String yaml, Map<String, String> environment) {
        return parse(new YamlDocument(yaml, environment));
    }

    static Rules parse(YamlDocument document) {
        YamlMapping root = document.root().mapping();
        root.optional("version").ifPresent(RulesParser::checkFormat);
        root.only(List.of("version", "users", "servers", "databases", "proxy", "redis"));
        RedisRule redis = root.optional("redis").map(RulesParser::redis).orElse(null);

        Map<String, ServerRule> servers = root.required("servers").mapping().oneOrMore(new ServerReader()::read);
        Map<String, DatabaseRule> databases = root.required("databases")
                .mapping()
                .oneOrMore(new DatabaseReader(servers.keySet(), redis != null)::read);
        Optional<YamlValue> shared = root.unlessBlank("proxy");
        ProxyRule proxy = shared.map(RulesParser::proxy).orElse(ProxyRule.DEFAULT);
        UserReader reader = new UserReader(databases.keySet(), proxy.tls() != null, shared.map(YamlValue::mapping));
        Map<String, UserRule> users = root.required("users").mapping().oneOrMore(reader::read);
        return new Rules(users, servers, databases, proxy, redis);
    }

    private static void checkFormat(YamlValue version) {
        if (!version.text().equals(String.valueOf(FORMAT))) {
            throw version.error("this Shardline reads rules of format " + FORMAT + ", not " + version.quoted());
        }
    }

    private static RedisRule redis(YamlValue value) {
        YamlMapping redis = value.mapping("address", "user", "password", "database", "tls", "key-prefix");
        return new RedisRule(
                Addresses.read(redis.required("address"), REDIS_PORT),
                redis.optional("user").map(YamlValue::text).orElse(null),
                redis.optional("password")
                        .map(password -> new Secret(password.text()))
                        .orElse(null),
                redis.optional("database")
                        .map(number -> number.integer(0, Short.MAX_VALUE))
                        .orElse(0),
                redis.optional("tls").map(YamlValue::bool).orElse(false),
                redis.optional("key-prefix").map(YamlValue::text).orElse("shardline"));
    }

    private static ProxyRule proxy(YamlValue value) {
        YamlMapping proxy = value.mapping(
                "tls",
                "require-tls",
                "max-connections",
                "server-version",
                "slow-query",
                "slow-log",
                "slow-log-literals",
                "mask-secret",
                "gather");
        return new ProxyRule(
                proxy.optional("tls").map(RulesParser::listenerTls).orElse(null),
                proxy.optional("server-version").map(RulesParser::serverVersion).orElse(null),
                proxy.optional("slow-query").map(YamlValue::positiveDuration).orElse(ProxyRule.DEFAULT.slowQuery()),
                new SlowLogRule(
                        proxy.unlessBlank("slow-log").map(YamlValue::file).orElse(null),
                        proxy.optional("slow-log-literals").map(YamlValue::bool).orElse(false)),
                proxy.unlessBlank("gather").map(RulesParser::gather).orElse(GatherRule.DEFAULT),
                proxy.optional("max-connections")
                        .map(count -> count.integer(1, UserReader.MAX_CONNECTIONS))
                        .orElse(ProxyRule.DEFAULT.maxConnections()),
                proxy.optional("mask-secret").map(RulesParser::maskSecret).orElse(null));
    }

    private static Secret maskSecret(YamlValue value) {
        if (value.text().isBlank()) {
            throw value.error("is empty; give a long random text, or leave it out to have one made");
        }
        return new Secret(value.text());
    }

    private static GatherRule gather(YamlValue value) {
        YamlMapping gather = value.mapping("max-rows", "max-bytes", "connections");
        GatherRule defaults = GatherRule.DEFAULT;
        return new GatherRule(
                gather.optional("max-rows")
                        .map(rows -> (long) rows.integer(1, MAX_GATHERED_ROWS))
                        .orElse(defaults.maxRows()),
                gather.optional("max-bytes").map(YamlValue::size).orElse(defaults.maxBytes()),
                gather.optional("connections")
                        .map(count -> count.integer(1, ServerReader.MAX_POOL_SIZE))
                        .orElse(defaults.connections()));
    }

    private static ListenerTls listenerTls(YamlValue value) {
        YamlMapping tls = value.mapping("certificate", "key");
        return new ListenerTls(
                tls.required("certificate").file(), tls.required("key").file());
    }

    private static String serverVersion(YamlValue value) {
        if (!value.text().matches("\\d{1,2}\\.\\d{1,2}\\.\\d{1,2}(-[ -~]{1,50})?")) {
            throw value.error(
                    value.quoted() + " is not a version that drivers can read; write it as in 8.0.36-Shardline");
        }
        return value.text();
    }
}
