package io.shardline.server;

import io.netty.channel.EventLoop;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Request;
import io.shardline.server.backend.RowCounting;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.backend.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Fills a primary's pool before its first statement. */
final class Warming {
    private static final int MOST = 32;

    private Warming() {}

    /** Borrows connections at the same time, of each way of counting rows, and gives them back. */
    static CompletableFuture<Void> open(ServerPools server, List<EventLoop> loops, int wanted) {
        int count = Math.min(server.rule().pool().size(), Math.min(MOST, Math.max(wanted, 2 * loops.size())));
        return CompletableFuture.allOf(IntStream.range(0, count)
                .mapToObj(i -> {
                    EventLoop loop = loops.get(i / 2 % loops.size());
                    Request request =
                            new Request(Settings.NONE, i % 2 == 0 ? RowCounting.MATCHED : RowCounting.CHANGED, true);
                    return CompletableFuture.completedFuture(request)
                            .thenComposeAsync(asked -> server.primary().acquire(loop, asked), loop)
                            .thenAcceptAsync(BackendConnection::release, loop);
                })
                .toArray(CompletableFuture<?>[]::new));
    }
}
