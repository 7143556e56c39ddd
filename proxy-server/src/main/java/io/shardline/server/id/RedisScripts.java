package io.shardline.server.id;

import io.shardline.config.RedisRule;
import io.shardline.config.Secret;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/** Runs Lua scripts on the Redis of the rules, connecting on demand. Thread-safe. */
final class RedisScripts implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 1000;

    private final RedisRule rule;
    private final RedisClient client;

    RedisScripts(RedisRule rule) {
        this.rule = rule;
        Secret password = rule.password();
        DefaultJedisClientConfig config = DefaultJedisClientConfig.builder()
                // With a fixed protocol, building the client opens no connection.
                .resp2()
                .timeoutMillis(TIMEOUT_MILLIS)
                .user(rule.user())
                .password(password == null ? null : password.value())
                .database(rule.database())
                .sslOptions(rule.tls() ? SslOptions.defaults() : null)
                .build();
        this.client = RedisClient.builder()
                .hostAndPort(rule.address().host(), rule.address().port())
                .clientConfig(config)
                .build();
    }

    RedisRule rule() {
        return rule;
    }

    /** The script must be safe to run twice, and must return a list of strings. */
    List<String> run(String script, String key, Object... arguments) throws SQLException {
        List<String> keys = List.of(rule.keyPrefix() + ":" + key);
        List<String> texts = Stream.of(arguments).map(String::valueOf).toList();
        try {
            try {
                return strings(client.eval(script, keys, texts));
            } catch (JedisConnectionException e) {
                // After a restart of Redis, every pooled connection is dead.
                client.getPool().clear();
                return strings(client.eval(script, keys, texts));
            }
        } catch (JedisException e) {
            throw new SQLException("Redis at " + rule.address() + ": " + e.getMessage(), e);
        }
    }

    private static List<String> strings(Object reply) {
        return ((List<?>) reply).stream().map(String::valueOf).toList();
    }

    @Override
    public void close() {
        client.close();
    }
}
