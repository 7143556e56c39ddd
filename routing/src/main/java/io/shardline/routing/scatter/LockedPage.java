package io.shardline.routing.scatter;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.shardline.routing.merge.FoundRows;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.mergeplan.ShardSelect;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.scatter.LockPlan.Candidate;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a locking read with a LIMIT. Sent to every shard, it would lock rows that it never returns. So it lists
 * candidates without locks, locks the first ones by key under its own conditions, and replaces those that are gone,
 * changed or skipped.
 *
 * <p>Candidates are read outside the transaction, whose snapshot may be old and must not start before the locks are held.
 * Uncommitted rows show the transaction's own changes, and differ otherwise only where others hold locks: all that SKIP
 * LOCKED needs. A read that waits starts from the committed rows, since a change may yet be undone, and ends only when
 * the uncommitted ones agree.
 */
final class LockedPage {
    /** A server gives up finding more rows than this by their keys, and scans. */
    static final long MAX_ROWS = 5_000;

    private static final int SPARE_CANDIDATES = 32;

    /** After this many rounds, each tries more rows than are needed, so that a long run of locked rows is passed soon. */
    private static final int EXACT_ROUNDS = 256;

    /** A read that waits is overtaken by new rows this often before it locks the gaps that they come into. */
    private static final int MAX_OVERTAKINGS = 8;

    private final MergedQuery query;
    private final LockPlan plan;
    private final Limit limit;
    private final int wanted;
    private final Set<Candidate> held = new LinkedHashSet<>();
    private final Set<Candidate> rejected = new HashSet<>();
    private List<Candidate> candidates = List.of();
    private boolean listedAll;
    private boolean listedUncommitted;
    private boolean lockedSinceListing;
    private int rounds;
    private int overtakings;

    LockedPage(MergedQuery query, LockPlan plan, Limit limit) {
        this.query = query;
        this.plan = plan;
        this.limit = limit;
        this.wanted = (int) limit.reach();
    }

    Route route() {
        return list(plan.skipsLocked());
    }

    private Route list(boolean uncommitted) {
        Scatter scatter = query.scatter();
        Limit rows = new Limit(0, 2L * (wanted + passedOver()) + SPARE_CANDIDATES);
        Route.Read read = scatter.read(
                target -> scatter.select(plan.select(target), query.source().and(List.of()), rows),
                scatter.merge(plan.keys().pipeline(), rows, FoundRows.reached()));
        return new Route.Aside(
                read,
                uncommitted,
                "lock the first candidates by key, replace those that fail, and return them",
                listed -> {
                    candidates = read(listed);
                    listedAll = listed.count() < rows.count();
                    listedUncommitted = uncommitted;
                    lockedSinceListing = false;
                    return proceed();
                });
    }

    /** In a join, one candidate may be listed many times. */
    private long passedOver() {
        return Math.max(
                rejected.size(), candidates.stream().filter(rejected::contains).count());
    }

    private Route proceed() {
        int surplus = rounds <= EXACT_ROUNDS ? 0 : (int) Math.min(MAX_ROWS, 1L << Math.min(rounds - EXACT_ROUNDS, 30));
        List<Candidate> first = candidates.stream()
                .filter(candidate -> !rejected.contains(candidate))
                .limit((long) wanted + surplus)
                .toList();
        if (first.size() < wanted && !listedAll) {
            return list(listedUncommitted);
        }
        if (!plan.skipsLocked() && (first.size() < wanted || overtakings > MAX_OVERTAKINGS)) {
            // With too few rows, every one is returned, and one server would lock the gaps between them too.
            return query.rows(List.of(), limit, FoundRows.reached());
        }
        if (!missing(first.subList(0, Math.min(wanted, first.size()))).isEmpty()) {
            return lock(missing(first));
        }
        if (plan.skipsLocked() || (listedUncommitted && !lockedSinceListing)) {
            return result();
        }
        // Whoever it waited for may have put other rows first.
        overtakings++;
        return list(true);
    }

    /** A row that is held stands for any other that ties with it, since each listing may break ties its own way. */
    private List<Candidate> missing(List<Candidate> first) {
        Set<Candidate> listed = new HashSet<>(first);
        Multiset<List<@Nullable String>> substitutes = HashMultiset.create();
        held.stream().filter(row -> !listed.contains(row)).forEach(row -> substitutes.add(row.sortKeys()));
        List<Candidate> missing = new ArrayList<>();
        for (Candidate candidate : first) {
            if (!held.contains(candidate) && !substitutes.remove(candidate.sortKeys())) {
                missing.add(candidate);
            }
        }
        return missing;
    }

    private Route lock(List<Candidate> rows) {
        rounds++;
        lockedSinceListing = true;
        Scatter scatter = query.scatter();
        Map<Integer, Fragment> clauses = byTarget(rows);
        Route.Read read = scatter.read(
                target -> {
                    Fragment own = clauses.get(target);
                    ShardSelect unsorted = new ShardSelect(plan.select(target).head(), Fragment.text(""));
                    return own == null ? null : query.source().locked(scatter.select(unsorted, own, Limit.NONE));
                },
                scatter.concatenation());
        return new Route.Stored(read, "replace those that fail", stored -> {
            Set<Candidate> locked = new HashSet<>(read(stored));
            held.addAll(locked);
            rows.stream().filter(row -> !locked.contains(row)).forEach(rejected::add);
            boolean moved = !new HashSet<>(candidates).containsAll(locked);
            return moved ? list(listedUncommitted) : proceed();
        });
    }

    private Route result() {
        Map<Integer, Fragment> clauses = byTarget(held);
        if (clauses.isEmpty()) {
            return query.rows(List.of(), new Limit(0, 0), FoundRows.reached());
        }
        return query.rows(
                target -> {
                    Fragment own = clauses.get(target);
                    return own == null ? null : query.statement(own, new Limit(0, wanted));
                },
                limit,
                FoundRows.reached());
    }

    /** For each target that has some of the rows, the FROM and WHERE clauses that reach only those. */
    private Map<Integer, Fragment> byTarget(Collection<Candidate> rows) {
        Map<Integer, Set<String>> conditions = new HashMap<>();
        rows.forEach(row -> conditions
                .computeIfAbsent(row.target(), target -> new LinkedHashSet<>())
                .add(row.condition()));
        Map<Integer, Fragment> clauses = new HashMap<>();
        conditions.forEach((target, any) -> clauses.put(
                target, query.source().narrowed(plan.byKey(), Fragment.text("(" + String.join(" OR ", any) + ")"))));
        return clauses;
    }

    private List<Candidate> read(StoredRows rows) {
        List<Candidate> all = new ArrayList<>();
        rows.forEach(row -> all.add(plan.read(row)));
        return all;
    }
}
