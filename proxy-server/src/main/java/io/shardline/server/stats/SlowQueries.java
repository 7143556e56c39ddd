package io.shardline.server.stats;

import com.google.common.collect.EvictingQueue;
import io.shardline.config.ProxyRule;
import io.shardline.config.SlowLogRule;
import io.shardline.routing.digest.StatementText;
import io.shardline.routing.lex.Tokens;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Picks out the slow statements, keeps the latest, and passes them to the slow log. Thread-safe. */
final class SlowQueries {
    private static final int KEPT = 200;
    private static final int MAX_TEXT = 16 << 10;

    private record Policy(long thresholdNanos, SlowLogRule log, boolean mariaDb) {}

    private final SlowLog log;
    private final Queue<SlowQuery> latest = EvictingQueue.create(KEPT);
    private volatile Policy policy = new Policy(Long.MAX_VALUE, SlowLogRule.DEFAULT, false);

    SlowQueries(SlowLog log) {
        this.log = log;
    }

    void reconfigure(ProxyRule rule, boolean mariaDb) {
        policy = new Policy(rule.slowQuery().toNanos(), rule.slowLog(), mariaDb);
    }

    boolean isSlow(long nanos) {
        return nanos >= policy.thresholdNanos();
    }

    void add(Tokens statement, @Nullable String database, Trace.Origin origin, Outcome outcome) {
        Policy now = policy;
        String text = now.log().literals()
                ? StatementText.withValues(statement, MAX_TEXT)
                : StatementText.shape(statement, MAX_TEXT);
        SlowQuery query = new SlowQuery(Instant.now(), origin, database, text, outcome);
        synchronized (latest) {
            latest.add(query);
        }
        Path file = now.log().file();
        if (file != null) {
            log.append(file, () -> query.entry(now.mariaDb()));
        }
    }

    List<SlowQuery> latest() {
        List<SlowQuery> copy;
        synchronized (latest) {
            copy = new ArrayList<>(latest);
        }
        Collections.reverse(copy);
        return copy;
    }
}
