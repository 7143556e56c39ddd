package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Wait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Results of 2 GB through a proxy with 256 MB of heap and 64 MB of buffers, to a client that stalls. */
class StreamingIT {
    private static final int ROWS = 32_768;
    private static final int ROW_BYTES = 65_536;

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = cluster.packagedProxy(cluster.rulesInFile(Items.RULES), "-Xmx256m", "-XX:MaxDirectMemorySize=64m");
        String values =
                IntStream.range(0, ROWS).mapToObj(id -> "(" + id + ",0)").collect(Collectors.joining(","));
        for (String table : List.of("items", "unsharded")) {
            proxy.execute(
                    Items.CREATE.replace("items", table), "INSERT INTO " + table + " (id, amount) VALUES " + values);
        }
    }

    @Test
    void relayed() throws Exception {
        assertStreams("SELECT id, REPEAT('x', " + ROW_BYTES + ") FROM unsharded ORDER BY id", true);
    }

    @Test
    void concatenated() throws Exception {
        assertStreams("SELECT id, REPEAT('x', " + ROW_BYTES + ") FROM items", false);
    }

    /** Two tables share each connection, so half of the rows go through a temporary file. */
    @Test
    void sorted() throws Exception {
        assertStreams("SELECT id, REPEAT('x', " + ROW_BYTES + ") FROM items ORDER BY id", true);
    }

    @Test
    void aClientThatStopsReadingIsClosedAndItsQueryStopped() throws IOException {
        try (WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            client.query("SET net_write_timeout = 1");
            client.send(Payload.command(WireClient.COM_QUERY).text("SELECT REPEAT('y', " + ROW_BYTES + ") FROM items"));
            client.readPacket();

            Wait.until(
                    "the query stops",
                    () -> Items.running(cluster.db0(), "REPEAT").isEmpty());
            assertThatThrownBy(() -> {
                        for (int row = 0; row < ROWS; row++) {
                            client.readPacket();
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
    }

    private static void assertStreams(String query, boolean ordered) throws Exception {
        try (WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop");
                Connection bystander = proxy.connect()) {
            client.send(Payload.command(WireClient.COM_QUERY).text(query));
            while (!WireClient.isEof(client.readPacket())) {
                // The column definitions.
            }
            // Unchecked, the servers would send several times the proxy's memory meanwhile.
            Thread.sleep(1500);
            assertThat(Sql.value(bystander, "SELECT COUNT(*) FROM items")).isEqualTo("" + ROWS);

            long bytes = 0;
            int count = 0;
            for (ByteBuffer row = client.readPacket(); !WireClient.isEof(row); row = client.readPacket()) {
                String id = new String(Payload.readLengthEncoded(row), StandardCharsets.US_ASCII);
                if (ordered) {
                    assertThat(id).isEqualTo(Integer.toString(count));
                }
                bytes += Payload.readLength(row);
                count++;
            }
            assertThat(count).isEqualTo(ROWS);
            assertThat(bytes).isEqualTo(1L << 31);
        }
    }
}
