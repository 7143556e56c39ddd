package io.shardline.server.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.ServerAgreement;
import io.shardline.catalog.ServerSettings;
import io.shardline.catalog.ServerZones;
import io.shardline.routing.lex.ServerVersion;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class ProfilesTest {
    @Test
    void clientsSeeTheOldestVersionAndTheLowestLimits() {
        List<ServerSettings> servers = List.of(server("8.4.2", "ANSI", 10), server("8.0.36", "ANSI", 20));
        assertThat(objection(servers.get(0), servers.get(1))).isEmpty();
        ServerProfile profile = Profiles.of(servers, List.of(new ServerZones("UTC", "UTC", Map.of())));
        assertThat(profile.version()).isEqualTo(ServerVersion.parse("8.0.36"));
        assertThat(profile.maxAllowedPacket()).isEqualTo(10);
    }

    @Test
    void serversThatCannotActAsOneAreNamed() {
        ServerSettings mysql = server("8.4.2", "ANSI", 1);
        assertThat(objection(mysql, server("10.11.19-MariaDB", "ANSI", 1)))
                .contains("a has 'MySQL' and b has 'MariaDB'");
        assertThat(objection(mysql, server("8.4.2", "", 1))).contains("differ in their sql_mode");
        assertThat(objection(mysql, server("5.7.44", "ANSI", 1))).contains("server b runs 5.7.44");
    }

    private static String objection(ServerSettings a, ServerSettings b) {
        return ServerAgreement.objection(new TreeMap<>(Map.of("a", a, "b", b))).orElse("");
    }

    private static ServerSettings server(String version, String sqlMode, long packet) {
        return new ServerSettings(
                version,
                sqlMode,
                "utf8mb4",
                "utf8mb4_bin",
                "REPEATABLE-READ",
                packet,
                28_800,
                4,
                "00:00",
                false,
                "1024",
                "en_US",
                0);
    }
}
