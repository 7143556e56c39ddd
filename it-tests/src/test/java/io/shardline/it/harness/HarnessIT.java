package io.shardline.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.shardline.local.DatabaseServer;
import io.shardline.local.EtcdServer;
import io.shardline.local.RedisServer;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Other tests would pass without meaning anything if these promises of the harness failed. */
class HarnessIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @RepeatedTest(2)
    void eachTestFindsEmptyServersWhateverTheLastLeft() {
        cluster.db0()
                .execute(
                        "CREATE USER visitor",
                        "CREATE SCHEMA left_over",
                        "CREATE TABLE left_over.t (id INT PRIMARY KEY)",
                        "INSERT INTO left_over.t VALUES (1)",
                        "XA START 'open', 'branch'",
                        "INSERT INTO left_over.t VALUES (2)",
                        "XA END 'open', 'branch'",
                        "XA PREPARE 'open', 'branch'");
        cluster.replica().awaitCaughtUp(cluster.db0());

        assertThat(cluster.replica().column("SELECT id FROM left_over.t")).containsExactly("1");
    }

    @Test
    void theProxysAccountCannotWriteToTheReplica() throws SQLException {
        try (Connection connection = Driver.MARIADB.connect(cluster.replica().port(), DatabaseServer.PROXY, "")) {
            assertThat(Sql.error(connection, "CREATE SCHEMA s").getErrorCode()).isEqualTo(1290);
        }
    }

    @Test
    void serversPresentACertificateOfTheTestCa() throws SQLException {
        String ca = "serverSslCert=" + cluster.certificates().ca();
        try (Connection connection =
                Driver.MARIADB.connect(cluster.db1().port(), DatabaseServer.PROXY, "", "sslMode=verify-full", ca)) {
            assertThat(Sql.lines(connection, "SHOW STATUS LIKE 'Ssl_version'").get(0))
                    .contains("TLS");
        }
    }

    @Test
    void killedServersComeBackWithTheirData() {
        DatabaseServer database = cluster.db1();
        EtcdServer etcd = cluster.etcd();
        database.execute("CREATE SCHEMA s", "CREATE TABLE s.t SELECT 7 AS n");
        etcd.put("/kept", "7");

        database.kill();
        etcd.kill();
        database.start();
        etcd.start();

        assertThat(database.column("SELECT n FROM s.t")).containsExactly("7");
        assertThat(etcd.call(store -> store.get(EtcdServer.bytes("/kept"))).getCount())
                .isEqualTo(1);
    }

    @Test
    void aFrozenServerAnswersNothingUntilItIsStarted() throws SQLException {
        try (Connection connection = Driver.MARIADB.connect(cluster.db1().port(), DatabaseServer.PROXY, "")) {
            connection.setNetworkTimeout(Runnable::run, 200);
            cluster.db1().freeze();

            assertThat(Sql.error(connection, "SELECT 1").getSQLState()).startsWith("08");
        }
        cluster.db1().start();
        assertThat(cluster.db1().column("SELECT 1")).containsExactly("1");
    }

    @Test
    void aKilledRedisComesBackAsItWasLastSaved() throws IOException {
        RedisServer redis = cluster.redis();
        redis.command("INCR n");
        redis.command("SAVE");
        redis.command("INCR n");

        redis.kill();
        redis.start();

        assertThat(redis.command("INCRBY n 0")).isEqualTo(":1");
    }

    @Test
    void aLeakedBufferIsReported() {
        ByteBufAllocator.DEFAULT.directBuffer(1);

        Wait.until("the leak is reported", () -> !LeakRecorder.drain().isEmpty());
    }
}
