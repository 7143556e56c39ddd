package io.shardline.server.session;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.session.NamedLocks;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.ServerPools;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The connections that a session keeps because they hold something of its own, at most one for each server. All its
 * statements for such a server go there. They do not count against the pools.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed ping closes the connection, which the next statement finds.
public final class Pins {
    public enum Use {
        TEMPORARY_TABLES(null),
        NAMED_LOCKS("DO RELEASE_ALL_LOCKS()"),
        TABLE_LOCKS("UNLOCK TABLES");

        private final @Nullable String release;

        Use(@Nullable String release) {
            this.release = release;
        }
    }

    public record Pin(ServerPools server, BackendConnection connection) {}

    private record Kept(Pin pin, Set<Use> uses, Future<?> keepAlive) {}

    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final EventLoop loop;
    private final Map<String, Kept> byServer = new TreeMap<>();
    private long sinceMillis;

    Pins(EventLoop loop) {
        this.loop = loop;
    }

    public boolean isEmpty() {
        return byServer.isEmpty();
    }

    public @Nullable BackendConnection connection(String server) {
        Kept kept = byServer.get(server);
        return kept == null ? null : kept.pin().connection();
    }

    public List<Pin> usedFor(Use use) {
        return byServer.values().stream()
                .filter(kept -> kept.uses().contains(use))
                .map(Kept::pin)
                .toList();
    }

    /** When the first of them was taken. */
    public long sinceMillis() {
        return sinceMillis;
    }

    /**
     * Keeps a connection that the session has borrowed.
     *
     * @param waitTimeoutSeconds after which the server would hang up on it
     */
    public void add(ServerPools server, BackendConnection connection, Use use, long waitTimeoutSeconds) {
        Kept kept = byServer.get(server.rule().name());
        if (kept != null) {
            kept.uses().add(use);
            return;
        }
        connection.leavePool();
        sinceMillis = isEmpty() ? System.currentTimeMillis() : sinceMillis;
        long pause = TimeUnit.SECONDS.toMillis(waitTimeoutSeconds) / 3;
        Future<?> keepAlive = loop.scheduleWithFixedDelay(
                () -> {
                    if (!connection.isBusy()) {
                        connection.ping();
                    }
                },
                pause,
                pause,
                TimeUnit.MILLISECONDS);
        byServer.put(server.rule().name(), new Kept(new Pin(server, connection.retain()), EnumSet.of(use), keepAlive));
    }

    /** Frees the locks of this kind on every server. Never fails: a connection that cannot do so is closed. */
    public CompletableFuture<Void> release(Use use) {
        return CompletableFuture.allOf(usedFor(use).stream()
                .map(pin -> release(pin.server().rule().name(), use))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** The same on one server. A connection with no other use goes back to its pool. */
    public CompletableFuture<Void> release(String server, Use use) {
        Kept kept = byServer.get(server);
        if (kept == null || !kept.uses().contains(use)) {
            return DONE;
        }
        BackendConnection connection = kept.pin().connection();
        CompletableFuture<?> freed = use.release == null ? DONE : connection.execute(use.release);
        return freed.handle((done, failure) -> {
            if (failure != null) {
                connection.close();
            }
            kept.uses().remove(use);
            if (kept.uses().isEmpty()) {
                drop(kept);
            }
            return null;
        });
    }

    private void drop(Kept kept) {
        if (byServer.remove(kept.pin().server().rule().name(), kept)) {
            kept.keepAlive().cancel(false);
            kept.pin().connection().release();
        }
    }

    /** Call after the session's transaction has ended. Locks are free when it completes, and not a moment later. */
    CompletableFuture<Void> close() {
        return release(Use.NAMED_LOCKS)
                .thenCompose(done -> release(Use.TABLE_LOCKS))
                .thenRun(() -> {
                    for (Kept kept : List.copyOf(byServer.values())) {
                        kept.pin().connection().close();
                        drop(kept);
                    }
                });
    }

    /** The error for state that is gone, or that other sessions no longer respect; null if there is none. */
    @Nullable
    SqlException loss(Generation generation) {
        for (Map.Entry<String, Kept> each : byServer.entrySet()) {
            BackendConnection connection = each.getValue().pin().connection();
            ServerPools server = generation.servers().get(each.getKey());
            String reason = null;
            if (!connection.isOpen()) {
                reason = "the connection was lost";
            } else if (server == null
                    || !server.rule().primary().equals(connection.endpoint().address())) {
                reason = "it is no longer the primary";
            } else if (each.getValue().uses().contains(Use.NAMED_LOCKS)
                    && !NamedLocks.home(generation.topology()).server().equals(each.getKey())) {
                reason = "another server now holds the named locks";
            }
            if (reason != null) {
                return ErrorCode.SESSION_LOST.exception(connection.endpoint(), reason);
            }
        }
        return null;
    }
}
