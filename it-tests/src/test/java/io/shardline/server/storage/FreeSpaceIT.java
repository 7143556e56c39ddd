package io.shardline.server.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shardline.catalog.Jdbc;
import io.shardline.it.harness.TestCluster;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FreeSpaceIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void mariaDbTellsItOnceThePluginIsInstalled() throws SQLException {
        try (Connection admin = cluster.db0().connect()) {
            Jdbc server = new Jdbc(admin);
            assertThat(FreeSpace.toldByPlugin(server)).isNull();
            assumeTrue(server.version().mariaDb());

            server.execute("INSTALL SONAME 'disks'");
            try {
                long largest = server.number(
                        "SELECT MAX(total) * 1024 FROM information_schema.disks HAVING SUM(path = '/') > 0");
                assumeTrue(largest > 0, "the plugin leaves out some kinds of file system");
                assertThat(FreeSpace.toldByPlugin(server)).isBetween(1L << 20, largest);
            } finally {
                server.execute("UNINSTALL SONAME 'disks'");
            }
        }
    }
}
