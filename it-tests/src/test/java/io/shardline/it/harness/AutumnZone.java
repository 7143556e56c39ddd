package io.shardline.it.harness;

import io.shardline.local.DatabaseServer;
import java.util.List;
import java.util.stream.Stream;

/** A time zone that is two hours ahead of UTC until 2026-10-25 01:00 UTC, and then one. Test servers know no zones. */
public final class AutumnZone {
    public static final String NAME = "Test/Autumn";

    private static final int ID = 990_001;

    private AutumnZone() {}

    public static void add(TestCluster cluster) {
        // A server that was down at the end of an earlier test still has it.
        remove(cluster);
        onEveryServer(
                cluster,
                Stream.of(
                        "INSERT INTO mysql.time_zone VALUES (%d, 'N')",
                        "INSERT INTO mysql.time_zone_name VALUES ('" + NAME + "', %d)",
                        "INSERT INTO mysql.time_zone_transition_type VALUES (%1$d, 0, 3600, 0, 'W'), (%1$d, 1, 7200, 1, 'S')",
                        "INSERT INTO mysql.time_zone_transition VALUES (%1$d, 1774746000, 1), (%1$d, 1792890000, 0)"));
    }

    public static void remove(TestCluster cluster) {
        onEveryServer(
                cluster,
                Stream.of("", "_name", "_transition_type", "_transition")
                        .map(suffix -> "DELETE FROM mysql.time_zone" + suffix + " WHERE Time_zone_id = %d"));
    }

    private static void onEveryServer(TestCluster cluster, Stream<String> templates) {
        String[] statements = templates.map(sql -> sql.formatted(ID)).toArray(String[]::new);
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1(), cluster.reference())) {
            server.execute(statements);
        }
    }
}
