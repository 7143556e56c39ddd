package io.shardline.server.deadlock;

import io.shardline.catalog.Jdbc;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import io.shardline.server.deadlock.WaitBoard.Notice;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one server's lock waits, one reading at a time, so that a frozen server ties up one thread and no more. */
final class ServerProbe {
    private static final Logger LOG = LoggerFactory.getLogger(ServerProbe.class);

    private final ControlPools pools;
    private final Executor workers;
    private CompletableFuture<Optional<Reading>> latest = CompletableFuture.completedFuture(Optional.empty());
    private volatile boolean posted;
    private volatile boolean failing;

    ServerProbe(ControlPools pools, Executor workers) {
        this.pools = pools;
        this.workers = workers;
    }

    /** Whether this proxy has a notice there, which a reading without one withdraws. */
    boolean hasPosted() {
        return posted;
    }

    /**
     * Never fails; empty if the server cannot be read or is still at an earlier reading.
     *
     * @param post whether other proxies are to see {@code own}
     */
    CompletableFuture<Optional<Reading>> read(ServerRule server, Notice own, boolean post) {
        if (!latest.isDone()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        latest = CompletableFuture.supplyAsync(() -> readNow(server, own, post), workers);
        return latest.copy();
    }

    private Optional<Reading> readNow(ServerRule server, Notice own, boolean post) {
        boolean withdraw = posted;
        posted = false;
        try (Connection connection = pools.source(server, server.primary()).getConnection()) {
            Jdbc jdbc = new Jdbc(connection);
            boolean posts = post && !own.threads().isEmpty();
            // An account that may write in spite of read_only would make a demoted primary diverge.
            if ((posts || withdraw) && jdbc.number("SELECT @@global.read_only + 0") == 0) {
                if (posts) {
                    WaitBoard.post(jdbc, own);
                    posted = true;
                } else {
                    WaitBoard.withdraw(jdbc, own.proxy());
                }
            }
            List<LockWait> waits = LockWait.readAll(connection);
            List<Notice> notices = new ArrayList<>(WaitBoard.others(jdbc, own.proxy()));
            notices.add(own);
            failing = false;
            return Optional.of(new Reading(server.name(), waits, notices));
        } catch (SQLException | RuntimeException e) {
            if (!failing && !Thread.currentThread().isInterrupted()) {
                LOG.warn("Cannot look for deadlocks that involve server {}: {}", server.name(), e.getMessage());
            }
            failing = true;
            return Optional.empty();
        }
    }
}
