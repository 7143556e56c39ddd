package io.shardline.server.control;

import io.shardline.catalog.ServerAgreement;
import io.shardline.catalog.ServerSettings;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** Makes one {@link ServerProfile} of several servers' settings. */
public final class Profiles {
    private Profiles() {}

    /** Why these servers cannot act as one; empty if they can. */
    public static Optional<String> objection(Map<String, ServerSettings> servers) {
        return ServerAgreement.objection(servers);
    }

    static ServerProfile of(Collection<ServerSettings> servers) {
        ServerSettings first = servers.iterator().next();
        ServerSettings oldest = Collections.min(
                servers, Comparator.comparingInt(server -> server.version().number()));
        return new ServerProfile(
                oldest.version(),
                oldest.versionText(),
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
                first.divPrecisionIncrement());
    }
}
