package io.shardline.server.control;

import io.shardline.catalog.ServerSettings;
import io.shardline.catalog.ServerZones;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;

/** Makes one {@link ServerProfile} of several servers' settings. */
final class Profiles {
    private Profiles() {}

    static ServerProfile of(Collection<ServerSettings> servers, Collection<ServerZones> zones) {
        ServerSettings first = servers.iterator().next();
        ServerSettings oldest = Collections.min(
                servers, Comparator.comparingInt(server -> server.version().number()));
        return new ServerProfile(
                oldest.version(),
                first.sqlMode(),
                first.characterSet(),
                first.collation(),
                first.isolation(),
                servers.stream()
                        .mapToLong(ServerSettings::maxAllowedPacket)
                        .min()
                        .orElseThrow(),
                servers.stream()
                        .mapToLong(ServerSettings::waitTimeoutSeconds)
                        .min()
                        .orElseThrow(),
                first.divPrecisionIncrement(),
                ServerZones.common(zones));
    }
}
