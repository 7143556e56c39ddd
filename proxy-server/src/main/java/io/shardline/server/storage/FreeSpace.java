package io.shardline.server.storage;

import io.shardline.catalog.Jdbc;
import io.shardline.config.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The free bytes under a server's data directory, or null. No statement that every server takes tells them. */
final class FreeSpace {
    private FreeSpace() {}

    static @Nullable Long of(Jdbc server, Address address) throws SQLException {
        Long told = toldByPlugin(server);
        return told != null ? told : onThisMachine(server, address);
    }

    /** MariaDB's DISKS plugin lists no disk to an account without FILE. */
    static @Nullable Long toldByPlugin(Jdbc server) throws SQLException {
        if (server.number("SELECT COUNT(*) FROM information_schema.plugins"
                        + " WHERE plugin_name = 'DISKS' AND plugin_status = 'ACTIVE'")
                == 0) {
            return null;
        }
        return server
                .list(
                        "SELECT available * 1024 FROM information_schema.disks"
                                + " WHERE LOCATE(BINARY CONCAT(TRIM(TRAILING '/' FROM path), '/'), BINARY @@datadir) = 1"
                                + " ORDER BY LENGTH(path) DESC",
                        row -> row.getLong(1))
                .stream()
                .findFirst()
                .orElse(null);
    }

    /** A local address may be a tunnel or a container's port, so the host's name must agree too. */
    private static @Nullable Long onThisMachine(Jdbc server, Address address) throws SQLException {
        try {
            InetAddress host = InetAddress.getByName(address.host());
            if (host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null) {
                String here = InetAddress.getLocalHost().getHostName();
                for (String directory :
                        server.list("SELECT @@datadir FROM DUAL WHERE @@hostname = ?", row -> row.getString(1), here)) {
                    return Files.getFileStore(Path.of(directory)).getUsableSpace();
                }
            }
            return null;
        } catch (IOException | InvalidPathException outOfSight) {
            return null;
        }
    }
}
