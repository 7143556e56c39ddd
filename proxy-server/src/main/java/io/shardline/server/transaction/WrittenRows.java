package io.shardline.server.transaction;

import io.netty.channel.EventLoop;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.replica.ReadBalancer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Where writes went, kept until their outcome so that later reads of those rows are pinned to the primary. */
public final class WrittenRows {
    /** Past this many places, whole servers count as written. */
    private static final int MAX_PLACES = 4096;

    private static final byte[] NO_SQL = {};

    private final Set<ShardStatement> places = new HashSet<>();
    private final Set<String> servers = new HashSet<>();
    private final Set<String> wholeServers = new HashSet<>();

    /** Notes a write; {@code anywhere} if it may reach other tables than those that it names. */
    public void add(ShardStatement statement, boolean anywhere) {
        String server = statement.shard().server();
        servers.add(server);
        if (anywhere || places.size() >= MAX_PLACES) {
            wholeServers.add(server);
        } else {
            places.add(new ShardStatement(statement.shard(), NO_SQL, statement.tables(), statement.keySlot(), false));
        }
    }

    /** The client hears of the writes only after this completes, on {@code loop}. */
    public CompletableFuture<Void> publish(ReadBalancer balancer, EventLoop loop) {
        places.forEach(balancer::wrote);
        wholeServers.forEach(balancer::wroteAnywhere);
        CompletableFuture<Void> published = CompletableFuture.completedFuture(null);
        for (String server : servers) {
            CompletableFuture<Void> barrier = balancer.writeBarrier(server);
            if (barrier != null) {
                published = CompletableFuture.allOf(published, barrier).whenCompleteAsync((done, failure) -> {}, loop);
            }
        }
        return published;
    }
}
