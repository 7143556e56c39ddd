package io.shardline.server.admin;

import static io.shardline.server.admin.Column.decimal;
import static io.shardline.server.admin.Column.seconds;
import static io.shardline.server.admin.Column.text;
import static io.shardline.server.admin.Column.utc;
import static io.shardline.server.admin.Column.whole;

import io.shardline.config.Address;
import io.shardline.config.ServerRule;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.server.metrics.PoolStatus;
import io.shardline.server.metrics.PrimaryStatus;
import io.shardline.server.metrics.ReplicaStatus;
import io.shardline.server.metrics.Role;
import io.shardline.server.metrics.ShardTraffic;
import io.shardline.server.metrics.UnresolvedBranch;
import io.shardline.server.storage.Size;
import io.shardline.server.storage.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The shards, servers and proxies, as this proxy sees them. */
final class ClusterViews {
    private record ShardRow(
            Shard shard,
            Node primary,
            ShardTraffic traffic,
            @Nullable Size size) {}

    private record Node(
            String server,
            Role role,
            Address address,
            String state,
            @Nullable Duration lag,
            @Nullable String problem) {}

    private record PoolRow(String purpose, PoolStatus status) {}

    static final View<ShardRow> SHARDS = View.of(
            "SHARDS",
            "Each shard's place, health and size, and what this proxy has sent it",
            ClusterViews::shards,
            List.of(
                    text("Db", row -> row.shard().database()),
                    text("Shard", row -> row.shard().name()),
                    text("Server", row -> row.shard().server()),
                    text("Schema", row -> row.shard().schema()),
                    text("Primary", row -> row.primary().address()),
                    text("State", row -> row.primary().state()),
                    whole("Queries", row -> row.traffic().queries()),
                    whole("Errors", row -> row.traffic().errors()),
                    whole("Slow", row -> row.traffic().slowQueries()),
                    decimal("Total_ms", row -> row.traffic().seconds() * 1e3),
                    whole("On_replicas", row -> row.traffic().replicaQueries()),
                    whole("Pinned_reads", row -> row.traffic().pinnedReads()),
                    whole("Rows", row -> row.size() == null ? null : row.size().rows()),
                    whole("Bytes", row -> row.size() == null ? null : row.size().bytes())));

    static final View<Node> SERVERS = View.of(
            "SERVERS",
            "Each primary and replica, with its health and lag",
            ClusterViews::nodes,
            List.of(
                    text("Server", Node::server),
                    text("Role", node -> node.role().label()),
                    text("Address", Node::address),
                    text("State", Node::state),
                    seconds("Lag_seconds", Node::lag),
                    text("Problem", Node::problem)));

    static final View<PoolRow> POOLS = View.of(
            "POOLS",
            "This proxy's connections to each node, and the waits for them",
            ClusterViews::pools,
            List.of(
                    text("Server", pool -> pool.status().server()),
                    text("Role", pool -> pool.status().role().label()),
                    text("Address", pool -> pool.status().address()),
                    text("Purpose", PoolRow::purpose),
                    whole("Busy", pool -> pool.status().busy()),
                    whole("Idle", pool -> pool.status().idle()),
                    whole("Size", pool -> pool.status().limit()),
                    whole("Waiting", pool -> pool.status().waiting()),
                    whole("Waits", pool -> pool.status().waits().count()),
                    whole("Failed_waits", pool -> pool.status().waits().failures()),
                    decimal("Waited_ms", pool -> (double) pool.status().waits().nanos() / 1e6)));

    static final View<ProxyTable.Entry> PROXIES = View.awaiting(
            "PROXIES",
            "The proxies on these shards, and the rules that each runs; equal checksums mean equal rules",
            sources -> sources.proxies().list(),
            List.of(
                    text("Proxy", proxy -> proxy.identity().name()),
                    text("Host", proxy -> proxy.identity().host()),
                    text("Listen", proxy -> proxy.identity().listen()),
                    text("Http", proxy -> proxy.identity().http()),
                    text("State", proxy -> proxy.state().name().toLowerCase(Locale.ROOT)),
                    whole("Version", proxy -> proxy.rules().version()),
                    whole("Checksum", proxy -> proxy.rules().checksum()),
                    utc("Started_utc", proxy -> proxy.identity().started()),
                    text("Rejected", proxy -> proxy.rules().rejection())));

    static final View<UnresolvedBranch> IN_DOUBT = View.of(
            "IN-DOUBT TRANSACTIONS",
            "The prepared branches of interrupted commits, which hold locks until recovery ends them",
            sources -> sources.metrics().unresolvedBranches(),
            List.of(
                    text("Server", UnresolvedBranch::server),
                    text("Xid", UnresolvedBranch::xid),
                    seconds("Seconds", UnresolvedBranch::age),
                    text("Obstacle", UnresolvedBranch::obstacle)));

    private ClusterViews() {}

    private static List<ShardRow> shards(Sources sources) {
        Topology topology = sources.topology().get();
        Map<String, PrimaryStatus> health = sources.metrics().primaries();
        Storage storage = sources.storage().latest();
        return topology.databases().stream()
                .flatMap(database -> database.shards().stream())
                .map(shard -> new ShardRow(
                        shard,
                        primary(topology.rules().server(shard.server()), health),
                        sources.metrics().traffic(shard),
                        storage.of(shard)))
                .toList();
    }

    private static List<Node> nodes(Sources sources) {
        Map<String, PrimaryStatus> health = sources.metrics().primaries();
        Map<Address, ReplicaStatus> replicas = new HashMap<>();
        sources.metrics().replicas().forEach(replica -> replicas.put(replica.address(), replica));
        List<Node> nodes = new ArrayList<>();
        for (ServerRule server : sources.topology().get().rules().servers().values()) {
            nodes.add(primary(server, health));
            server.replicas()
                    .forEach(replica -> nodes.add(replica(server, replica.address(), replicas.get(replica.address()))));
        }
        return nodes;
    }

    private static Node primary(ServerRule server, Map<String, PrimaryStatus> health) {
        PrimaryStatus status = health.get(server.name());
        String state = status == null ? "unknown" : status.isUp() ? "up" : "down";
        return new Node(
                server.name(), Role.PRIMARY, server.primary(), state, null, status == null ? null : status.problem());
    }

    /** The replicas of a server without shards are not watched. */
    private static Node replica(ServerRule server, Address address, @Nullable ReplicaStatus status) {
        String state = status == null ? "unknown" : status.inRotation() ? "in rotation" : "out of rotation";
        return new Node(server.name(), Role.REPLICA, address, state, status == null ? null : status.lag(), null);
    }

    private static List<PoolRow> pools(Sources sources) {
        return Stream.concat(
                        sources.metrics().pools().stream().map(pool -> new PoolRow("statements", pool)),
                        sources.metrics().reservedPools().stream().map(pool -> new PoolRow("gathering", pool)))
                .sorted(Comparator.comparing((PoolRow pool) -> pool.status().server())
                        .thenComparing(pool -> pool.status().role())
                        .thenComparing(pool -> pool.status().address().toString()))
                .toList();
    }
}
