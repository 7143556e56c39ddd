package io.shardline.server.transaction;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.shardline.config.Address;
import io.shardline.config.Daemons;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that recovers branches and sweeps decision rows on one server, and answers commits' questions about it.
 * Each server has its own, so that a frozen one delays no other.
 */
final class ServerWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ServerWatch.class);

    private static final long TICK_MILLIS = 100;
    private static final long ROUND_NANOS = MILLISECONDS.toNanos(500);

    /** Asked again and again, until it gives an answer. */
    interface Question<T> {
        Optional<T> ask(Primary primary) throws SQLException;
    }

    private record Asked<T>(Address address, Question<T> question, CompletableFuture<Optional<T>> answer) {
        void put(Primary primary) throws SQLException {
            question.ask(primary).ifPresent(value -> answer.complete(Optional.of(value)));
        }

        void giveUp() {
            answer.complete(Optional.empty());
        }
    }

    private final ControlPools pools;
    private final Predicate<ServerRule> undisputed;
    private final BranchRecovery recovery;
    private final DecisionSweep sweep;
    private final ScheduledExecutorService thread;
    private final Queue<Asked<?>> questions = new ConcurrentLinkedQueue<>();
    private volatile ServerRule rule;
    private volatile @Nullable String digest;
    private volatile boolean reachable = true;

    // Used only by the thread.
    private long nextRound = System.nanoTime();
    private boolean failing;

    @SuppressWarnings("FutureReturnValueIgnored") // Ends with the executor.
    ServerWatch(
            ServerRule rule,
            ControlPools pools,
            Predicate<ServerRule> undisputed,
            BranchRecovery recovery,
            DecisionSweep sweep) {
        this.rule = rule;
        this.pools = pools;
        this.undisputed = undisputed;
        this.recovery = recovery;
        this.sweep = sweep;
        this.thread = Daemons.scheduler("shardline-recovery-" + rule.name());
        thread.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
    }

    void reconfigure(ServerRule next) {
        rule = next;
    }

    /** How xids name this server; null until it has been reached. */
    @Nullable
    String digest() {
        return digest;
    }

    /** A connection that the caller closes; empty if the last attempt failed. */
    Optional<Primary> connect() throws SQLException {
        return reachable ? Optional.of(Primary.connect(pools, rule, undisputed)) : Optional.empty();
    }

    /**
     * Never fails. It gives no answer after {@code limit}, if the server cannot be reached, or if {@code address} is
     * no longer its primary: a successor may not have all that the asker did there.
     */
    <T> CompletableFuture<Optional<T>> ask(Address address, Question<T> question, Duration limit) {
        CompletableFuture<Optional<T>> answer = new CompletableFuture<>();
        questions.add(new Asked<>(address, question, answer));
        return answer.completeOnTimeout(Optional.empty(), limit.toNanos(), NANOSECONDS);
    }

    private void tick() {
        questions.removeIf(asked -> asked.answer.isDone());
        boolean roundDue = System.nanoTime() - nextRound >= 0;
        if (!roundDue && questions.isEmpty() && !(reachable && sweep.isDue())) {
            return;
        }
        ServerRule current = rule;
        List<Asked<?>> asked = List.copyOf(questions);
        nextRound = roundDue ? System.nanoTime() + ROUND_NANOS : nextRound;
        boolean reached = false;
        try (Primary primary = Primary.connect(pools, current, undisputed)) {
            reached = true;
            digest = primary.digest();
            reachable = true;
            for (Asked<?> each : asked) {
                if (each.address.equals(current.primary())) {
                    each.put(primary);
                } else {
                    each.giveUp();
                }
            }
            if (roundDue) {
                recovery.round(primary);
            }
            if (sweep.isDue()) {
                sweep.step(primary);
            }
            failing = false;
        } catch (SQLException | RuntimeException e) {
            reachable = reached;
            asked.forEach(Asked::giveUp);
            if (!failing && !thread.isShutdown()) {
                LOG.warn("Cannot recover commits on server {} for now: {}", current.name(), e.getMessage());
            }
            failing = true;
        }
    }

    /** Does not wait for a step in progress. */
    void stop() {
        thread.shutdownNow();
    }
}
