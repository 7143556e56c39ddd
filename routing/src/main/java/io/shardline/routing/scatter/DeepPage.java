package io.shardline.routing.scatter;

import io.shardline.routing.merge.CutSearch;
import io.shardline.routing.merge.FoundRows;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.mergeplan.KeySelect;
import io.shardline.routing.plan.Route;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * A page far into a result, whose skipped rows stay on the shards. Its steps need one snapshot.
 *
 * <p>Each table most likely holds an even share of the skipped rows. So it skips a little less than that by itself, and
 * sends a window of sort keys, among which the proxy finds where the page starts in each table. If the shares are uneven,
 * the windows still give a value that is not past the page: the shards count the rows before it, and the search goes on
 * from there. Where that does not help, the windows are all the keys up to the page.
 *
 * @param bound conditions that leave out the first {@code passed} rows
 * @param found what FOUND_ROWS() gives, by the number of rows that the shards skipped
 */
record DeepPage(
        MergedQuery query,
        KeySelect keys,
        Limit limit,
        LongFunction<FoundRows> found,
        List<String> bound,
        long passed) {
    /** Below these, sending the skipped rows costs less than a second scan. */
    private static final long MIN_OFFSET = 1_000;

    private static final long MIN_ROWS_SENT = 20_000;

    /** A window reaches this many standard deviations, and this fraction, to either side of an even share. */
    private static final int DEVIATIONS = 4;

    private static final int SKEW_DIVISOR = 64;

    /** Counting must pass this fraction of the rows that are left, or the next round would do no better. */
    private static final int PROGRESS_DIVISOR = 8;

    DeepPage(MergedQuery query, KeySelect keys, Limit limit, LongFunction<FoundRows> found) {
        this(query, keys, limit, found, List.of(), 0);
    }

    static boolean isDeep(long offset, int targets) {
        return offset >= MIN_OFFSET && offset >= MIN_ROWS_SENT / targets && offset < Long.MAX_VALUE / 2;
    }

    Route route() {
        int targets = query.scatter().targets().size();
        if (keys.first() == null) {
            return unordered();
        }
        if (!isDeep(toSkip(), targets)) {
            return searchAllKeys();
        }
        long share = toSkip() / targets;
        long margin = DEVIATIONS * (long) Math.sqrt((double) share) + share / SKEW_DIVISOR + 1;
        long start = Math.max(0, share - margin);
        return search(new Limit(start, share + margin - start + 1));
    }

    private long toSkip() {
        return limit.offset() - passed;
    }

    private Route search(Limit window) {
        CutSearch search = new CutSearch(keys.pipeline().shardOrder(), window, toSkip());
        Fragment statement =
                query.scatter().select(keys.with(List.of()), query.source().and(bound), window);
        return new Route.Stored(
                query.scatter().read(target -> statement, search),
                "find where the page starts in each table, and read it from there",
                none -> after(search.outcome()));
    }

    private Route searchAllKeys() {
        return search(new Limit(0, toSkip() + 1));
    }

    private Route after(CutSearch.Outcome outcome) {
        SeekKey seek = SeekKey.of(keys.first());
        if (outcome instanceof CutSearch.Cut cut) {
            String last = seek == null ? null : seek.literal(cut.last());
            long skipped = passed + MergedQuery.sum(cut.skipped());
            return seek == null || last == null
                    ? page(bound, cut.skipped(), skipped)
                    : page(List.of(seek.from(last)), cut.ties(), skipped);
        }
        if (outcome instanceof CutSearch.Missed missed) {
            String pivot = seek == null ? null : seek.literal(missed.pivot());
            return seek == null || pivot == null ? searchAllKeys() : passRowsBefore(seek, pivot);
        }
        return query.count(
                keys,
                query.source().and(bound),
                "count the rows, which end before the page",
                counts -> query.rows(List.of(), new Limit(0, 0), found.apply(passed + MergedQuery.sum(counts))));
    }

    private Route passRowsBefore(SeekKey seek, String pivot) {
        List<String> range = new ArrayList<>(bound);
        range.add(seek.before(pivot));
        return query.count(keys, query.source().and(range), "search among the later rows", counts -> {
            long count = MergedQuery.sum(counts);
            DeepPage rest = new DeepPage(query, keys, limit, found, List.of(seek.from(pivot)), passed + count);
            return count < toSkip() / PROGRESS_DIVISOR ? rest.searchAllKeys() : rest.route();
        });
    }

    /** Without ORDER BY, the tables follow one another. */
    private Route unordered() {
        Fragment skippable =
                query.source().and(bound).between("FROM (SELECT 1 ", " LIMIT " + toSkip() + ") AS skipped");
        return query.count(keys, skippable, "read the page from where it starts in each table", counts -> {
            List<Long> offsets = new ArrayList<>();
            long left = toSkip();
            for (long count : counts) {
                offsets.add(Math.min(count, left));
                left -= Math.min(count, left);
            }
            return page(bound, offsets, toSkip() - left);
        });
    }

    private Route page(List<String> conditions, List<Long> offsets, long skipped) {
        Fragment clauses = query.source().and(conditions);
        return query.rows(
                target -> query.statement(clauses, new Limit(offsets.get(target), limit.count())),
                new Limit(0, limit.count()),
                found.apply(skipped));
    }
}
