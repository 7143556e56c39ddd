package io.shardline.server.backend;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One event loop's idle connections of one pool, the most recently used last. Only {@link #size} may be called from elsewhere. */
final class IdleConnections {
    private final List<BackendConnection> connections = new ArrayList<>();
    private volatile int size;

    void add(BackendConnection connection) {
        connections.add(connection);
        size = connections.size();
    }

    /** Takes the newest connection that has the wanted settings, or else the oldest that is acceptable. */
    @Nullable
    BackendConnection take(Request request) {
        BackendConnection ready = takeNewest(connection ->
                request.accepts(connection) && connection.settings().equals(request.settings()));
        for (int i = 0; ready == null && i < connections.size(); i++) {
            if (connections.get(i).isOpen() && request.accepts(connections.get(i))) {
                return remove(i);
            }
        }
        return ready;
    }

    @Nullable
    BackendConnection takeWith(Settings settings) {
        return takeNewest(connection -> connection.settings().equals(settings));
    }

    private @Nullable BackendConnection takeNewest(Predicate<BackendConnection> wanted) {
        for (int i = connections.size() - 1; i >= 0; i--) {
            if (connections.get(i).isOpen() && wanted.test(connections.get(i))) {
                return remove(i);
            }
        }
        return null;
    }

    BackendConnection takeOldest() {
        return remove(0);
    }

    List<BackendConnection> takeAll(Predicate<BackendConnection> unwanted) {
        List<BackendConnection> taken = connections.stream().filter(unwanted).toList();
        connections.removeAll(taken);
        size = connections.size();
        return taken;
    }

    int size() {
        return size;
    }

    private BackendConnection remove(int index) {
        BackendConnection connection = connections.remove(index);
        size = connections.size();
        return connection;
    }
}
