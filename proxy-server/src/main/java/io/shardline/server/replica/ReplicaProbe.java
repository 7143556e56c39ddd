package io.shardline.server.replica;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.ServerAgreement;
import io.shardline.catalog.ServerSettings;
import io.shardline.catalog.flavor.BinaryLog;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.catalog.flavor.ReplicationChannel;
import io.shardline.config.Daemons;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import io.shardline.server.replica.PositionHistory.Progress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Asks one replica how it is, on a thread of its own so that a frozen replica delays no other. */
final class ReplicaProbe {
    /** Readers who wait on a position check also wait for a replica that is at most this far behind. */
    private static final long NEARLY_CAUGHT_UP = MILLISECONDS.toNanos(3);

    private static final long RETRY_PAUSE = MICROSECONDS.toNanos(500);

    /** What the replica should be a copy of, as of one sample. */
    record Source(
            ServerRule server,
            Set<String> schemas,
            BinaryLog log,
            ServerSettings settings,
            String memberId,
            long beat) {}

    enum Purpose {
        HEALTH_CHECK,
        PROGRESS,
        PROGRESS_FOR_WAITING_READERS
    }

    private final Replica replica;
    private final ControlPools pools;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(work -> Daemons.thread("shardline-replica", work));
    private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

    ReplicaProbe(Replica replica, ControlPools pools) {
        this.replica = replica;
        this.pools = pools;
    }

    Replica replica() {
        return replica;
    }

    /** Null if the last question is still unanswered. The future never fails. */
    synchronized @Nullable CompletableFuture<Void> ask(Source source, Purpose purpose) {
        if (!running.isDone() || thread.isShutdown()) {
            return null;
        }
        running = CompletableFuture.runAsync(() -> probe(source, purpose), thread);
        return running;
    }

    private void probe(Source source, Purpose purpose) {
        try (Connection connection =
                pools.source(source.server(), replica.address()).getConnection()) {
            Flavor flavor = Flavor.of(connection);
            if (purpose == Purpose.HEALTH_CHECK) {
                checkHealth(connection, flavor, source);
                return;
            }
            readProgress(connection, flavor, source, false);
            while (purpose == Purpose.PROGRESS_FOR_WAITING_READERS
                    && !replica.reassess()
                    && replica.lag(System.nanoTime()).toNanos() < NEARLY_CAUGHT_UP) {
                LockSupport.parkNanos(RETRY_PAUSE);
                readProgress(connection, flavor, source, false);
            }
        } catch (SQLException | RuntimeException e) {
            // The pool reports only its own timeout, with the reason as the cause.
            replica.failedCheck("it cannot be checked: "
                    + Objects.requireNonNullElse(e.getCause(), e).getMessage());
        }
    }

    private void checkHealth(Connection connection, Flavor flavor, Source source) throws SQLException {
        long sent = System.nanoTime();
        Optional<String> fault = fault(flavor.channels(connection), source.log(), source.schemas());
        if (fault.isEmpty()) {
            // Sessions start from a node's own settings, so another time zone, for one, would give other answers.
            fault = ServerAgreement.objection(new TreeMap<>(Map.of(
                    "its primary", source.settings(), "the replica", ServerSettings.read(new Jdbc(connection)))));
        }
        fault.ifPresent(replica::failedCheck);
        // Read even when it is out, so that its lag is still reported.
        readProgress(connection, flavor, source, true);
        if (fault.isEmpty()) {
            replica.passedCheck(sent);
        }
    }

    private void readProgress(Connection connection, Flavor flavor, Source source, boolean afresh) throws SQLException {
        Progress known = replica.progress();
        long beat = afresh || known == null || known.beat() < source.beat()
                ? ProxyRoster.replicatedBeat(connection, source.memberId())
                : known.beat();
        replica.reached(new Progress(flavor.appliedPosition(connection, source.log()), beat));
    }

    /** Why a replica with these channels cannot stand in for the primary, if it cannot. */
    static Optional<String> fault(List<ReplicationChannel> channels, BinaryLog log, Set<String> schemas) {
        if (channels.size() != 1) {
            return Optional.of(channels.isEmpty() ? "it is not a replica" : "it replicates several sources");
        }
        ReplicationChannel channel = channels.get(0);
        if (!channel.running()) {
            return Optional.of("its replication is not running"
                    + (channel.errorNumber() == 0 ? "" : " (error " + channel.errorNumber() + ")"));
        }
        if (channel.sourceServerId() != log.serverId()) {
            return Optional.of(
                    "it replicates server_id " + channel.sourceServerId() + ", and the primary's is " + log.serverId());
        }
        return schemas.stream()
                .filter(schema ->
                        !log.filter().passes(schema) || !channel.filter().passes(schema))
                .findFirst()
                .map(schema -> "a binlog or replication filter can leave out changes to " + schema);
    }

    synchronized void stop() {
        thread.shutdown();
    }
}
