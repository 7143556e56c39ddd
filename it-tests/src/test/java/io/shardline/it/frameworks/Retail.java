package io.shardline.it.frameworks;

import com.zaxxer.hikari.HikariDataSource;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Shop;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** The application that the framework tests share: tables of every layout, which Flyway creates. */
final class Retail {
    static final String RULES = TestRules.fourShards("""
            layouts:
              by-customer: {function: hash, shards: [s0, s1, s2, s3]}
              by-store: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 2}
            tables:
              customers: {layout: by-customer, key: id}
              purchases: {layout: by-customer, key: customer_id}
              stores: {layout: by-store, key: id}
              countries: {broadcast: true}
            """);

    private Retail() {}

    static HikariDataSource pool(TestProxy proxy, Driver driver, String... options) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(driver.url(proxy.port(), Shop.DATABASE, options));
        pool.setUsername(TestCluster.APP.user());
        pool.setPassword(TestCluster.APP.password());
        pool.setMinimumIdle(0);
        return pool;
    }

    static FluentConfiguration migrations(DataSource source) {
        return Flyway.configure().dataSource(source).locations("filesystem:src/test/resources/clients/migrations");
    }

    /** A proxy whose schema is up to date. */
    static TestProxy start(TestCluster cluster) {
        TestProxy proxy = cluster.proxy(RULES);
        try (HikariDataSource pool = pool(proxy, Driver.CONNECTOR_J)) {
            migrations(pool).load().migrate();
        }
        return proxy;
    }

    static void empty(TestProxy proxy) throws SQLException {
        proxy.execute("DELETE FROM purchases", "DELETE FROM customers", "DELETE FROM stores");
    }
}
