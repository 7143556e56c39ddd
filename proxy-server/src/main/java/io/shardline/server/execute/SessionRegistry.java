package io.shardline.server.execute;

import io.shardline.config.Access;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** The proxy's clients by connection id, for KILL. Thread-safe. */
public final class SessionRegistry {
    private final Map<Long, StatementExecutor> sessions = new ConcurrentHashMap<>();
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

    void add(StatementExecutor executor) {
        sessions.put(executor.session().client().connectionId(), executor);
    }

    void remove(StatementExecutor executor) {
        sessions.remove(executor.session().client().connectionId(), executor);
    }

    void kill(UserRule requester, long connectionId, boolean queryOnly) {
        StatementExecutor victim = sessions.get(connectionId);
        if (victim == null) {
            throw ErrorCode.UNKNOWN_THREAD.exception(connectionId);
        }
        if (requester.access() != Access.ADMIN
                && !requester.name().equals(victim.session().client().login().user())) {
            throw ErrorCode.KILL_DENIED.exception(connectionId);
        }
        victim.session().client().loop().execute(queryOnly ? victim::interrupt : victim::disconnect);
    }
}
