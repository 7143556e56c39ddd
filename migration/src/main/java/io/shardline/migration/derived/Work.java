package io.shardline.migration.derived;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import io.shardline.catalog.derived.Status;
import io.shardline.migration.stream.SourceLog;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.schema.LogicalTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The means to work on one build. */
record Work(Office office, Keeper keeper, Plan plan, Clients clients, Lookups lookups, Rewriter rewriter) {
    private static final Logger LOG = LoggerFactory.getLogger(Work.class);

    static Work on(Office office, Keeper keeper, Plan plan, Clients clients) {
        return new Work(
                office,
                keeper,
                plan,
                clients,
                new Lookups(clients),
                new Rewriter(plan, clients, office.seat(), keeper::countBatch));
    }

    ServerPools servers() {
        return office.servers();
    }

    /** @param passed the end of the last range that is done; empty for none */
    Ranges ranges(List<String> passed) {
        return new Ranges(
                plan.definition(),
                lookups,
                passed,
                office.topology().rules().proxy().gather().maxRows());
    }

    void countBatch() {
        keeper.countBatch();
    }

    /** The sources reflect all that was committed before this: now, unless one is derived. Null if one cannot say. */
    @Nullable
    Instant sourcesAsOf() throws SQLException {
        Instant oldest = Instant.now();
        for (LogicalTable source : plan.definition().sources()) {
            Status status = office.statusOf(source);
            Instant asOf = status == null ? oldest : status.freshAsOf();
            if (asOf == null) {
                return null;
            }
            oldest = Comparators.min(oldest, asOf);
        }
        return oldest;
    }

    boolean sourcesAreBusy() {
        return keeper.sourcesAreBusy();
    }

    /** Returns once reads see all that was logged before, on the sources and of a predecessor's last batch. */
    void awaitEarlierWork() throws SQLException, InterruptedException {
        for (String server : Sets.union(plan.sourceServers(), plan.targetServers())) {
            SourceLog log = new SourceLog(servers(), server);
            log.prepare();
            log.awaitEarlierWork(this::waitsFor);
        }
    }

    void waitsFor(String what) {
        LOG.debug("The derived table {} waits for {}", plan.table(), what);
    }
}
