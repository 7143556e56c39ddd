package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.util.concurrent.Future;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A write in steps may be under way while the schema changes. */
class LongWritesIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @CsvSource({"CREATE TABLE other (id INT), 8", "ALTER TABLE wide ADD extra INT, 16"})
    void startsOverOnlyIfItsOwnTableChanged(String change, int rowsRead) throws Exception {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        proxy.execute("CREATE TABLE wide (id BIGINT PRIMARY KEY)");
        try (Connection locker = cluster.db0().connect();
                Connection writer = proxy.connect()) {
            Sql.execute(locker, "BEGIN", "UPDATE shop_0.items SET amount = 11 WHERE id = 0");
            Future<?> copy =
                    Items.inBackground(() -> Sql.update(writer, "INSERT INTO wide (id) SELECT id + 1 FROM items"));
            Wait.until(
                    "the copy waits",
                    () -> !Items.running(cluster.db0(), "items").isEmpty());

            proxy.execute(change);
            Sql.execute(locker, "COMMIT");

            copy.get();
            assertThat(proxy.metric("shardline_gathered_rows_total")).isEqualTo(rowsRead);
            assertThat(Sql.value(writer, "SELECT SUM(id) FROM wide")).isEqualTo("36");
        }
    }
}
