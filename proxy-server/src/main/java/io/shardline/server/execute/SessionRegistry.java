package io.shardline.server.execute;

import io.netty.channel.EventLoop;
import io.shardline.config.Access;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.server.admin.ClientStatus;
import io.shardline.server.transaction.BlockedStatement;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The proxy's clients by connection id, for KILL, for listing them and for finding deadlocks. Thread-safe. */
public final class SessionRegistry {
    private final Map<Long, Activity> sessions = new ConcurrentHashMap<>();
    /** Starts anywhere, so that a KILL which a load balancer sends to another proxy is unlikely to find a victim. */
    private final AtomicInteger lastId =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(1 << 30));

    /** A positive id that fits the greeting's 32 bits, signed or not. */
    public long newConnectionId() {
        long id;
        do {
            id = lastId.incrementAndGet() & Integer.MAX_VALUE;
        } while (id == 0 || sessions.containsKey(id));
        return id;
    }

    public int size() {
        return sessions.size();
    }

    /** The statements that have been on the shards for this long, in transactions that span servers. */
    public CompletableFuture<List<BlockedStatement>> blockedFor(Duration atLeast) {
        long since = System.nanoTime() - atLeast.toNanos();
        return ask(session -> session.blockedSince(since));
    }

    /** The clients of some users, in the order of their ids. */
    public CompletableFuture<List<ClientStatus>> statuses(Predicate<String> users) {
        return ask(session -> users.test(session.client().login().user()) ? session.status() : null)
                .thenApply(clients -> clients.stream()
                        .sorted(Comparator.comparingLong(ClientStatus::id))
                        .toList());
    }

    /** Asks each session on its own loop, and leaves out those that have no answer. */
    private <T> CompletableFuture<List<T>> ask(Function<Activity, @Nullable T> question) {
        CompletableFuture<List<T>> all = CompletableFuture.completedFuture(List.of());
        for (Map.Entry<EventLoop, List<Activity>> loop : sessions.values().stream()
                .collect(Collectors.groupingBy(session -> session.client().loop()))
                .entrySet()) {
            all = all.thenCombine(
                    CompletableFuture.supplyAsync(
                            () -> loop.getValue().stream()
                                    .map(question)
                                    .filter(Objects::nonNull)
                                    .toList(),
                            loop.getKey()),
                    (earlier, more) ->
                            Stream.concat(earlier.stream(), more.stream()).toList());
        }
        return all;
    }

    void add(Activity session) {
        sessions.put(session.client().connectionId(), session);
    }

    void remove(Activity session) {
        sessions.remove(session.client().connectionId(), session);
    }

    void kill(UserRule requester, long connectionId, boolean queryOnly) {
        Activity victim = sessions.get(connectionId);
        if (victim == null) {
            throw ErrorCode.UNKNOWN_THREAD.exception(connectionId);
        }
        if (requester.access() != Access.ADMIN
                && !requester.name().equals(victim.client().login().user())) {
            throw ErrorCode.KILL_DENIED.exception(connectionId);
        }
        victim.client().loop().execute(queryOnly ? victim::interrupt : victim::disconnect);
    }
}
