package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcConnection;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Account;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @ValueSource(strings = {"mysql_native_password", "caching_sha2_password"})
    void clientsLogInAndChangeUserWithEitherMethod(String plugin) throws SQLException {
        TestProxy proxy = cluster.proxy(Items.RULES);
        String option = "defaultAuthenticationPlugin=" + plugin;
        // Left with one method, the driver cannot fall back to the greeting's.
        String only = "disabledAuthenticationPlugins="
                + (plugin.startsWith("caching") ? "mysql_native_password" : "caching_sha2_password");

        try (Connection connection = proxy.connect(Driver.CONNECTOR_J, option, only)) {
            Sql.execute(connection, "SET @secret = 1");
            connection.unwrap(JdbcConnection.class).changeUser(TestCluster.OPS.user(), TestCluster.OPS.password());

            assertThat(Sql.lines(connection, "SELECT CURRENT_USER(), @secret")).containsExactly("ops@%|null");
        }
        for (Account wrong : List.of(new Account("app", "guess"), new Account("app", ""), new Account("who", "who"))) {
            assertThatThrownBy(() -> Driver.CONNECTOR_J.connect(proxy.port(), wrong, "shop", option, only))
                    .hasMessageContaining("Access denied for user '" + wrong.user() + "'");
        }
        assertThatThrownBy(() -> Driver.CONNECTOR_J.connect(proxy.port(), TestCluster.APP, "shop_0", option, only))
                .hasMessageContaining("Unknown database 'shop_0'");
    }

    @Test
    void tlsOnBothSides() throws SQLException {
        TestProxy proxy = Items.start(
                cluster,
                Items.rulesWith("tls: {ca: \"${TLS_CA}\"}, pool: {size: 1}")
                        + "proxy:\n  tls: {certificate: \"${TLS_CERTIFICATE}\", key: \"${TLS_KEY}\"}\n");

        // Two clients are on two event loops, so the one encrypted backend connection moves between them.
        try (Connection verifying = proxy.connect(
                        "sslMode=verify-full",
                        "serverSslCert=" + cluster.environment().get("TLS_CA"));
                Connection other = proxy.connect(Driver.CONNECTOR_J, "sslMode=REQUIRED")) {
            for (Connection connection : List.of(verifying, other, verifying, other)) {
                assertThat(Sql.value(connection, "SELECT SUM(amount) FROM items"))
                        .isEqualTo("80");
                assertThat(Sql.lines(connection, "SHOW SESSION STATUS LIKE 'Ssl_version'")
                                .get(0))
                        .startsWith("Ssl_version|TLS");
            }
        }
    }

    @Test
    void aKeyOfAnotherCertificateIsRefused() {
        String rules = Items.RULES + "proxy:\n  tls: {certificate: \"${TLS_OTHER_CA}\", key: \"${TLS_KEY}\"}\n";

        assertThatThrownBy(() -> cluster.proxy(rules)).hasMessageContaining("does not belong to the certificate");
    }

    @Test
    void aBackendWithAnotherAuthoritysCertificateIsRefused() {
        assertThatThrownBy(() -> cluster.proxy(Items.rulesWith("tls: {ca: \"${TLS_OTHER_CA}\"}")))
                .hasMessageContaining("db0");
    }

    @Test
    void aServerWithAnotherIdentityIsNotUsed() throws SQLException {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {idle-timeout: 100ms}"));
        cluster.db1().execute("UPDATE _shardline.server SET name = 'other'");
        Wait.until("the pools are empty", () -> PoolsIT.connections(proxy) == 0);

        try (Connection connection = proxy.connect()) {
            assertThat(Sql.error(connection, "SELECT * FROM items WHERE id = 2").getMessage())
                    .contains("recorded as 'other'");
        }
    }
}
