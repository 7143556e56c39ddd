package io.shardline.it.security;

import static io.shardline.it.security.Site.PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.mysql.cj.jdbc.JdbcConnection;
import io.shardline.config.Password;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Account;
import io.shardline.local.Programs;
import io.shardline.local.Service;
import io.shardline.local.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets in, and who is put out. */
class AccessIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final String TLS = "proxy:\n  tls: {certificate: \"${TLS_CERTIFICATE}\", key: \"${TLS_KEY}\"}\n";
    private static final String ELSEWHERE = "localSocketAddress=127.0.0.2";
    private static final AtomicInteger NAMES = new AtomicInteger();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        // A user for each login, since the proxy remembers both failures and the passwords behind hashes.
        StringBuilder users = new StringBuilder("""
                near: {PASSWORD, hosts: [127.0.0.1, "::1"]}
                careful: {PASSWORD, require-tls: true}
                guessed: {PASSWORD}
                """);
        String unsalted = hashByCommand();
        users.append("salted: {password: '" + hashByCommand("--salted") + "'}\n");
        for (int i = 1; i <= 16; i++) {
            users.append("native" + i + ": {password: '" + unsalted + "'}\n");
            String salted =
                    Password.SaltedHash.of(PASSWORD.getBytes(UTF_8)).text().value();
            users.append("salted" + i + ": {password: '" + salted + "'}\n");
        }
        proxy = cluster.proxy(Site.rules(users.toString()) + TLS);
        proxy.execute(Site.ITEMS);
    }

    private static String hashByCommand(String... options) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "echo " + PASSWORD + " | \"$@\"", "-"));
        command.addAll(PackagedShardline.command(List.of("hash-password")));
        command.addAll(List.of(options));
        return Programs.run(command).strip();
    }

    private static SQLException refusal(TestProxy of, Account account, String... options) {
        return catchThrowableOfType(
                SQLException.class, () -> Driver.MARIADB.connect(of.port(), account, "shop", options));
    }

    @ParameterizedTest
    @CsvSource({
        "MARIADB, sslMode=disable, tcpKeepAlive=true",
        "MARIADB, sslMode=verify-ca, serverSslCert=CA",
        "CONNECTOR_J, sslMode=DISABLED, defaultAuthenticationPlugin=mysql_native_password",
        "CONNECTOR_J, sslMode=DISABLED, defaultAuthenticationPlugin=caching_sha2_password",
        "CONNECTOR_J, sslMode=REQUIRED, defaultAuthenticationPlugin=caching_sha2_password"
    })
    void driversLogInAgainstEitherHash(Driver driver, String tls, String option) throws SQLException {
        int number = NAMES.incrementAndGet();
        String[] options = {
            tls, option.replace("CA", cluster.certificates().ca().toString())
        };
        for (String user : List.of("native" + number, "salted" + number)) {
            for (String time : List.of("before the proxy has seen the password", "after")) {
                assertThatThrownBy(() -> driver.connect(proxy.port(), new Account(user, "wrong"), "shop", options))
                        .as(time)
                        .hasMessageContaining("Access denied for user '" + user + "'");
                try (Connection connection =
                        driver.connect(proxy.port(), new Account(user, PASSWORD), "shop", options)) {
                    assertThat(Sql.value(connection, "SELECT CURRENT_USER()")).isEqualTo(user + "@%");
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "salted"})
    void otherClientsLogInAgainstAHash(String kind) {
        String port = Integer.toString(proxy.port());
        String user = kind + NAMES.incrementAndGet();
        assertThat(Programs.run(List.of(
                        Programs.require("mariadb", "mariadb-client"),
                        "--no-defaults",
                        "--skip-ssl",
                        "-N",
                        "-h",
                        Service.HOST,
                        "-P",
                        port,
                        "-u",
                        user,
                        "-p" + PASSWORD,
                        "-e",
                        "SELECT CURRENT_USER()")))
                .contains(user + "@%");
        user = kind + NAMES.incrementAndGet();
        assertThat(Programs.run(List.of(
                        "php",
                        "-r",
                        "echo (new PDO('mysql:host=127.0.0.1;port=%s', '%s', '%s'))->query('SELECT USER()')->fetchColumn();"
                                .formatted(port, user, PASSWORD))))
                .contains(user + "@");
        user = kind + NAMES.incrementAndGet();
        assertThat(Programs.run(List.of(
                        "/usr/bin/python3",
                        "-c",
                        "import pymysql; print(pymysql.connect(host='127.0.0.1', port=%s, user='%s', password='%s', ssl={'check_hostname': False}).open)"
                                .formatted(port, user, PASSWORD))))
                .contains("True");
    }

    @Test
    void aClientWithOnlyCachingSha2LogsInAgainstANativeHashUnderTls() throws SQLException {
        Driver.CONNECTOR_J
                .connect(
                        proxy.port(),
                        new Account("native" + NAMES.incrementAndGet(), PASSWORD),
                        "shop",
                        "sslMode=REQUIRED",
                        "defaultAuthenticationPlugin=caching_sha2_password",
                        "disabledAuthenticationPlugins=mysql_native_password")
                .close();
    }

    @Test
    void aWrongNameAWrongAddressAndAWrongPasswordGetOneAnswer() throws SQLException {
        Site.connect(proxy, "near").close();
        List<SQLException> refusals = List.of(
                refusal(proxy, new Account("near", PASSWORD), ELSEWHERE),
                refusal(proxy, new Account("careful", "wrong"), ELSEWHERE),
                // Every user here has this password, and so has the one that stands in for an unknown name.
                refusal(proxy, new Account("nobody", PASSWORD), ELSEWHERE));

        assertThat(refusals)
                .allSatisfy(refusal -> assertThat(refusal.getMessage())
                        .matches(".*Access denied for user '\\w+'@'127.0.0.2' \\(using password: YES\\)"));
    }

    @Test
    void requireTlsRefusesAPlainConnection() throws SQLException {
        assertThat(refusal(proxy, new Account("careful", PASSWORD)).getErrorCode())
                .isEqualTo(3159);
        Site.connect(proxy, "careful", "sslMode=trust").close();
    }

    @Test
    void aChangeOfUserIsCheckedLikeALogin() throws SQLException {
        for (String user : List.of("near", "careful", "nobody")) {
            try (Connection connection = proxy.connect(Driver.CONNECTOR_J, ELSEWHERE)) {
                assertThatThrownBy(() -> connection.unwrap(JdbcConnection.class).changeUser(user, PASSWORD))
                        .hasMessageContaining("user '" + user + "'");
                assertThat(connection.isValid(30)).isFalse();
            }
        }
        try (Connection connection = proxy.connect(Driver.CONNECTOR_J)) {
            connection.unwrap(JdbcConnection.class).changeUser("salted", PASSWORD);
            assertThat(Sql.value(connection, "SELECT CURRENT_USER()")).isEqualTo("salted@%");
        }
    }

    @Test
    void guessingIsSlowedDownAndLocksNobodyOut() throws SQLException {
        for (int i = 0; i < 5; i++) {
            refusal(proxy, new Account("guessed", "guess" + i));
        }
        long start = System.nanoTime();
        assertThat(refusal(proxy, new Account("guessed", "again")).getErrorCode())
                .isEqualTo(1045);
        assertThat(System.nanoTime() - start).isGreaterThan(125_000_000);

        Site.connect(proxy, "guessed").close();
        Site.connect(proxy, "guessed", ELSEWHERE).close();
    }

    @Test
    void anEditPutsOutWhomItNoLongerAdmitsAndRollsThemBack() throws SQLException {
        TestProxy edited = cluster.proxy(Site.rules(
                        "gone: {PASSWORD}\nmoved: {PASSWORD}\nplain: {PASSWORD}\ndemoted: {PASSWORD}\nbarred: {PASSWORD}")
                + TLS);
        try (Connection gone = Site.connect(edited, "gone");
                Connection moved = Site.connect(edited, "moved");
                Connection plain = Site.connect(edited, "plain");
                Connection demoted = Site.connect(edited, "demoted");
                Connection barred = Site.connect(edited, "barred")) {
            Sql.execute(gone, "BEGIN", "UPDATE items SET amount = 0");
            Sql.execute(demoted, "PREPARE w FROM 'DELETE FROM items WHERE id = 9'", "EXECUTE w");
            Sql.execute(barred, "SELECT * FROM items");

            Site.edit(edited, Site.rules("""
                    moved: {PASSWORD, hosts: 10.0.0.0/8, require-tls: false}
                    plain: {PASSWORD}
                    demoted: {PASSWORD, access: read-only, require-tls: false}
                    barred: {PASSWORD, databases: [], require-tls: false}
                    """) + TLS + "  require-tls: true\n");

            // This waits for the locks of the user that is gone, which sends nothing more.
            try (Connection other = Site.connect(edited, "plain", "sslMode=trust")) {
                assertThat(Sql.column(other, "SELECT amount FROM items FOR UPDATE"))
                        .containsOnly("10");
            }
            Sql.error(moved, "SELECT 1");
            Sql.error(plain, "SELECT 1");
            assertThat(Sql.error(demoted, "EXECUTE w").getErrorCode()).isEqualTo(1142);
            assertThat(Sql.error(barred, "SELECT * FROM items").getErrorCode()).isEqualTo(1044);
        }
    }

    @Test
    void aRenewedCertificateIsOfferedWithoutAnEditAndAHalfRenewedOneIsNot() throws SQLException, IOException {
        Path certificate = cluster.scratch()
                .write("renewed.pem", Files.readString(cluster.certificates().certificate()));
        Path key = cluster.scratch()
                .write("renewed.key", Files.readString(cluster.certificates().key()));
        TestProxy renewing =
                cluster.proxy(Site.rules("") + "proxy:\n  tls: {certificate: " + certificate + ", key: " + key + "}\n");
        String[] trustingTheOld = {
            "sslMode=verify-ca", "serverSslCert=" + cluster.certificates().ca()
        };

        cluster.scratch()
                .write("renewed.pem", Files.readString(cluster.certificates().otherCa()));
        try (Connection before = renewing.connect(trustingTheOld)) {
            cluster.scratch()
                    .write("renewed.key", Files.readString(cluster.scratch().resolve("other-ca.key")));

            Wait.until(
                    "the new certificate is offered",
                    () -> renewing.connect(
                                    "sslMode=verify-ca",
                                    "serverSslCert=" + cluster.certificates().otherCa())
                            .isValid(30));
            assertThat(Sql.value(before, "SELECT 1")).isEqualTo("1");
        }
    }

    @Test
    void aServersNameIsCheckedAgainstItsCertificate() {
        String rules = Site.rules("")
                .replace("replicas: []", "tls: {ca: \"${TLS_CA}\"}")
                .replace("127.0.0.1", "localhost");

        assertThatThrownBy(() -> cluster.proxy(rules))
                .hasMessageContaining("localhost")
                .hasMessageContaining("certificate");
    }

    @Test
    void newConnectionsToServersFollowTheFileOfTrustedCertificates() throws SQLException, IOException {
        String trusted = Files.readString(cluster.certificates().ca());
        String other = Files.readString(cluster.certificates().otherCa());
        Path ca = cluster.scratch().write("trusted.pem", other);
        String rules = Site.rules("").replace("replicas: []", "tls: {ca: " + ca + "}, pool: {idle-timeout: 50ms}");
        assertThatThrownBy(() -> cluster.proxy(rules)).hasMessageContaining("db0");

        cluster.scratch().write("trusted.pem", other + trusted);
        TestProxy verifying = cluster.proxy(rules);
        try (Connection connection = verifying.connect()) {
            assertThat(Sql.value(connection, "SELECT COUNT(*) FROM items")).isEqualTo("4");

            cluster.scratch().write("trusted.pem", other);
            Wait.until("the pools are empty", () -> verifying.metric("shardline_pool_connections") == 0);
            assertThat(Sql.error(connection, "SELECT COUNT(*) FROM items").getErrorCode())
                    .isEqualTo(9010);
        }
    }
}
