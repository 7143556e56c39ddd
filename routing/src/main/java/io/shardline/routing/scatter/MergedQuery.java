package io.shardline.routing.scatter;

import io.shardline.routing.merge.FoundRows;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.mergeplan.BoundMerge;
import io.shardline.routing.mergeplan.KeySelect;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.term.Fragment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The reads that one execution of a mergeable query is made of. */
record MergedQuery(Scatter scatter, BoundMerge plan, SourceClauses source) {
    /** The client's result in one read, of the rows that also meet some conditions. */
    Route.Read rows(List<String> conditions, Limit limit, FoundRows found) {
        boolean pushes = !found.countsRest() && (plan.pushesLimit() || limit.count() == 0);
        Fragment statement = statement(source.and(conditions), pushes ? new Limit(0, limit.reach()) : Limit.NONE);
        return rows(target -> statement, limit, found);
    }

    Route.Read rows(IntFunction<@Nullable Fragment> statementFor, Limit limit, FoundRows found) {
        return scatter.read(statementFor, scatter.merge(plan.pipeline(), limit, found));
    }

    Fragment statement(Fragment clauses, Limit rows) {
        return source.locked(scatter.select(plan.select(), clauses, rows));
    }

    /** Has each target count the rows of a FROM clause. */
    Route count(KeySelect keys, Fragment clauses, String purpose, Function<List<Long>, Route> next) {
        Route.Read read = scatter.read(
                target -> Fragment.join(" " + target + ", COUNT(*) ", List.of(keys.opening(), clauses)),
                scatter.concatenation());
        return new Route.Stored(read, purpose, rows -> next.apply(counts(rows)));
    }

    private List<Long> counts(StoredRows rows) {
        List<Long> counts =
                new ArrayList<>(Collections.nCopies(scatter.targets().size(), 0L));
        rows.forEach(row -> counts.set((int) number(row.get(0)), number(row.get(1))));
        return counts;
    }

    static long number(byte @Nullable [] digits) {
        return Long.parseLong(new String(Objects.requireNonNull(digits), StandardCharsets.US_ASCII));
    }

    static long sum(List<Long> counts) {
        return counts.stream().mapToLong(Long::longValue).sum();
    }
}
