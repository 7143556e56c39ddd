package io.shardline.server.transaction;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The decision rows of {@link AtomicCommit}. Those whose branches have all committed are deleted in batches. Thread-safe. */
public final class Decisions implements AutoCloseable {
    static final String TABLE = "_shardline.decisions";

    private static final Logger LOG = LoggerFactory.getLogger(Decisions.class);

    private record Finished(ServerRule decider, Xid xid) {}

    private final ControlPools pools;
    private final Queue<Finished> finished = new ConcurrentLinkedQueue<>();
    private final ScheduledExecutorService cleaner =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("shardline-decisions", true));

    @SuppressWarnings("FutureReturnValueIgnored") // Ends with the executor.
    public Decisions(ControlPools pools) {
        this.pools = pools;
        cleaner.scheduleWithFixedDelay(this::deleteFinished, 1, 1, TimeUnit.SECONDS);
    }

    static String insert(Xid xid) {
        return "INSERT INTO " + TABLE + " (xid) VALUES ('" + xid.text() + "')";
    }

    void forget(ServerRule decider, Xid xid) {
        finished.add(new Finished(decider, xid));
    }

    private void deleteFinished() {
        Map<ServerRule, List<Xid>> byServer = new HashMap<>();
        for (Finished next = finished.poll(); next != null; next = finished.poll()) {
            byServer.computeIfAbsent(next.decider(), server -> new ArrayList<>())
                    .add(next.xid());
        }
        byServer.forEach(this::delete);
    }

    private void delete(ServerRule server, List<Xid> xids) {
        try (Connection connection = pools.source(server, server.primary()).getConnection();
                PreparedStatement delete = connection.prepareStatement("DELETE FROM " + TABLE + " WHERE xid = ?")) {
            // Row by row: a range or a list may be scanned, which waits for and blocks commits in progress.
            connection.setAutoCommit(false);
            for (Xid xid : xids) {
                delete.setString(1, xid.text());
                delete.addBatch();
            }
            delete.executeBatch();
            connection.commit();
        } catch (SQLException e) {
            LOG.warn("Left {} finished decision rows on server {}: {}", xids.size(), server.name(), e.getMessage());
        }
    }

    @Override
    public void close() {
        cleaner.shutdown();
        deleteFinished();
    }
}
