package io.shardline.server.control;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.shardline.catalog.Endpoint;
import io.shardline.config.Address;
import io.shardline.config.Daemons;
import io.shardline.config.Rules;
import io.shardline.config.ServerRule;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;

/** Small JDBC pools for background work, one for each address. They connect on demand. Thread-safe. */
public final class ControlPools implements AutoCloseable {
    private static final int SIZE = 6;
    private static final Duration WAIT = Duration.ofSeconds(3);
    private static final Duration IDLE = Duration.ofMinutes(1);

    private final Map<Endpoint, HikariDataSource> pools = new HashMap<>();
    private boolean closed;

    /** Ask again for each piece of work: an edit of the server's rule may close the pool. */
    public synchronized DataSource source(ServerRule server, Address address) {
        HikariDataSource pool = pools.computeIfAbsent(Endpoint.of(server, address), ControlPools::open);
        if (closed) {
            pool.close();
        }
        return pool;
    }

    /** Closes the pools that these rules have no use for. */
    public void retain(Rules rules) {
        Set<Endpoint> used = new HashSet<>();
        rules.servers().values().forEach(server -> used.addAll(Endpoint.allOf(server)));
        // Closing waits for a connection attempt in progress, which must not delay an edit.
        removeAllBut(used)
                .forEach(pool ->
                        Daemons.thread("shardline-pool-close", pool::close).start());
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        removeAllBut(Set.of()).forEach(HikariDataSource::close);
    }

    private synchronized List<HikariDataSource> removeAllBut(Set<Endpoint> used) {
        Map<Endpoint, HikariDataSource> unused = new HashMap<>(pools);
        unused.keySet().removeAll(used);
        pools.keySet().retainAll(used);
        return List.copyOf(unused.values());
    }

    private static HikariDataSource open(Endpoint endpoint) {
        HikariConfig config = new HikariConfig();
        config.setPoolName("control-" + endpoint.address());
        config.setJdbcUrl(endpoint.url());
        config.setDataSourceProperties(endpoint.properties());
        config.setMaximumPoolSize(SIZE);
        config.setMinimumIdle(0);
        config.setIdleTimeout(IDLE.toMillis());
        config.setConnectionTimeout(WAIT.toMillis());
        config.setValidationTimeout(WAIT.toMillis() / 3);
        config.setInitializationFailTimeout(-1);
        return new HikariDataSource(config);
    }
}
