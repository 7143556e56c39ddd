package io.shardline.server.stats;

import com.google.common.base.Throwables;
import io.shardline.config.Maintainer;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.CachedPlan;
import io.shardline.routing.digest.Digest;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.KeySample;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.Shard;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows one session's statements, one at a time, and counts each when it ends. Used on the session's loop. */
public final class Trace {
    /** Whose statements they are. */
    public record Origin(long connectionId, String user, String host) {}

    private final SlowQueries slowQueries;
    private final LoopCounts counts;
    private final Origin origin;
    private final boolean metered;
    private final Set<Shard> furtherShards = new HashSet<>();
    private @Nullable Tokens statement;
    private @Nullable String database;
    private @Nullable Digest digest;
    private @Nullable KeySample keys;
    private @Nullable Shard firstShard;
    private Tier tier = Tier.PROXY;
    private long sinceNanos = System.nanoTime();
    private long rowsSent;
    private int keyWeight;
    private long ended;

    Trace(SlowQueries slowQueries, LoopCounts counts, Origin origin) {
        this.slowQueries = slowQueries;
        this.counts = counts;
        this.origin = origin;
        this.metered = !origin.user().equals(Maintainer.USER);
    }

    /** Whether its statements count in the metrics of traffic. The maintainer's scans keep no client waiting. */
    public boolean isMetered() {
        return metered;
    }

    /** Passes over the queries that a running statement makes, such as those with which SET evaluates its values. */
    public void begin(Tokens next, @Nullable String currentDatabase, long arrivedNanos) {
        if (statement == null) {
            statement = next;
            database = currentDatabase;
            sinceNanos = arrivedNanos;
            keyWeight = counts.keys().weight(arrivedNanos);
            keys = keyWeight > 0 ? new KeySample() : null;
        }
    }

    /** A running EXECUTE counts as the statement that it executes. */
    public void executes(Tokens prepared, @Nullable String preparedIn) {
        if (statement != null) {
            statement = prepared;
            database = preparedIn;
            forgetRoutes();
        }
    }

    /** Passes over the plans of a statement's steps. */
    @SuppressWarnings("ReferenceEquality") // A step has tokens of its own.
    public void planned(Plan plan, Tokens planned, PlanContext context) {
        if (planned == statement && plan instanceof CachedPlan cached) {
            digest = cached.digest(planned, context);
        }
    }

    /** The statement, or a step of it, takes this route. */
    public void took(Route route) {
        Tier taken = Tier.of(route);
        if (taken.compareTo(tier) > 0) {
            tier = taken;
        }
        if (route instanceof Route.Read read) {
            // A read on a lane borrows no connection, and so is not reported as sent.
            reached(read.statements().get(0).shard());
        } else if (route instanceof Route.Ddl ddl) {
            ddl.statements().forEach(piece -> reached(piece.shard()));
        }
    }

    /** What uses no table, such as the evaluation of gathered rows, adds nothing to the fan-out. */
    public void sent(ShardStatement piece) {
        if (!piece.tables().isEmpty() || piece.needsSchema()) {
            reached(piece.shard());
        }
    }

    private void reached(Shard shard) {
        if (statement == null) {
            return;
        }
        if (firstShard == null) {
            firstShard = shard;
        } else if (!firstShard.equals(shard)) {
            furtherShards.add(shard);
        }
    }

    public void sentRow() {
        rowsSent++;
    }

    /** Does nothing unless a statement has begun. The rows are those that it changed. */
    public void end(long rowsAffected, @Nullable Throwable failure) {
        Tokens finished = statement;
        int errorCode = failure == null ? 0 : errorCode(failure);
        // What does not parse could be anything that was pasted.
        if (finished != null && errorCode != ErrorCode.SYNTAX.code()) {
            count(finished, failure == null ? rowsAffected : 0, errorCode);
        } else if (finished != null) {
            sinceNanos = System.nanoTime();
        }
        statement = null;
        keys = null;
        rowsSent = 0;
        forgetRoutes();
    }

    private static int errorCode(Throwable failure) {
        return Throwables.getRootCause(failure) instanceof SqlException error
                ? error.code()
                : ErrorCode.INTERNAL.code();
    }

    private void forgetRoutes() {
        digest = null;
        tier = Tier.PROXY;
        firstShard = null;
        if (!furtherShards.isEmpty()) {
            furtherShards.clear();
        }
    }

    private void count(Tokens finished, long rowsAffected, int errorCode) {
        long now = System.nanoTime();
        int shards = firstShard == null ? 0 : 1 + furtherShards.size();
        Tier served = tier == Tier.PROXY && shards > 0 ? Tier.RELAY : tier;
        Outcome outcome = new Outcome(served, shards, now - sinceNanos, rowsSent, rowsAffected, errorCode);
        counts.add(digest != null ? digest : Digest.of(finished, finished.count(), database), outcome, now);
        if (metered) {
            counts.latencies(served).add(outcome.nanos(), errorCode != 0);
        }
        if (keys != null && shards > 0) {
            counts.keys().add(keys, keyWeight, served == Tier.WRITE, now);
        }
        if (slowQueries.isSlow(outcome.nanos())) {
            slowQueries.add(finished, database, origin, outcome);
        }
        sinceNanos = now;
        ended++;
    }

    /** Null unless the running statement is one of those whose keys are counted. */
    public @Nullable KeySample keys() {
        return keys;
    }

    /** Null between statements. */
    public @Nullable Tokens statement() {
        return statement;
    }

    /** When the running statement began, or else when the last one ended. */
    public long sinceNanos() {
        return sinceNanos;
    }

    public long statementCount() {
        return ended;
    }
}
