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
        int fallback = -1;
        for (int i = connections.size() - 1; i >= 0; i--) {
            BackendConnection candidate = connections.get(i);
            if (candidate.isOpen() && request.accepts(candidate)) {
                if (candidate.settings().equals(request.settings())) {
                    return remove(i);
                }
                fallback = i;
            }
        }
        return fallback < 0 ? null : remove(fallback);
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
