package io.shardline.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.output.MigrateResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FlywayIT {
    private static final String HISTORY =
            "SELECT version, success + 0 FROM flyway_schema_history ORDER BY installed_rank";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @EnumSource
    void twoInstancesOnTwoProxiesApplyEachMigrationOnce(Driver driver) throws SQLException {
        TestProxy proxy = cluster.proxy(Retail.RULES);
        try (HikariDataSource one = Retail.pool(proxy, driver);
                HikariDataSource other = Retail.pool(cluster.proxy(Retail.RULES), driver);
                Connection connection = proxy.connect()) {
            CompletableFuture<MigrateResult> elsewhere =
                    CompletableFuture.supplyAsync(Retail.migrations(other).load()::migrate);
            MigrateResult here = Retail.migrations(one).load().migrate();

            assertThat(here.migrationsExecuted + elsewhere.join().migrationsExecuted)
                    .isEqualTo(4);
            assertThat(Retail.migrations(other).load().validateWithResult().validationSuccessful)
                    .isTrue();
            assertThat(Sql.lines(connection, HISTORY)).containsExactly("1|1", "2|1", "3|1", "null|1");
            assertThat(Sql.lines(connection, "SELECT * FROM store_ids")).containsExactly("stores|1");
        }
    }

    @Test
    void aSchemaWithRowsIsMigratedRepairedAndCleaned() throws IOException, SQLException {
        TestProxy proxy = cluster.proxy(Retail.RULES);
        try (HikariDataSource pool = Retail.pool(proxy, Driver.CONNECTOR_J);
                Connection connection = proxy.connect()) {
            Retail.migrations(pool).target("2").load().migrate();
            proxy.execute(
                    "INSERT INTO customers VALUES (1, 'Ana', 'PT'), (2, 'Wei', 'CN'), (3, 'Bo', NULL)",
                    "INSERT INTO stores VALUES (1, 'North')",
                    "INSERT INTO purchases SELECT id, id, 1, id, NOW() FROM customers");
            Path broken = Files.createDirectories(cluster.scratch().resolve("broken-migrations"));
            Files.writeString(broken.resolve("V4__typo.sql"), "ALTER TABLE purchases DROP COLUMN amout;");
            Flyway flyway = Retail.migrations(pool).cleanDisabled(false).load();

            assertThat(flyway.migrate().targetSchemaVersion).isEqualTo("3");
            assertThat(Sql.lines(connection, "SELECT * FROM store_totals")).containsExactly("North|6.00");

            Flyway failing = Retail.migrations(pool)
                    .locations("filesystem:" + broken)
                    .validateOnMigrate(false)
                    .load();
            assertThatThrownBy(failing::migrate)
                    .isInstanceOf(FlywayException.class)
                    .hasMessageContaining("1091");
            assertThat(Sql.lines(connection, HISTORY)).endsWith("4|0");
            flyway.repair();
            assertThat(Sql.lines(connection, HISTORY)).containsExactly("1|1", "2|1", "null|1", "3|1");

            flyway.clean();
            assertThat(Sql.column(connection, "SHOW TABLES")).isEmpty();
        }
    }
}
