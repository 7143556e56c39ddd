package io.shardline.routing.gather;

import com.google.common.collect.Maps;
import io.shardline.config.ReadMode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Query;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.plan.Route;
import io.shardline.routing.rewrite.Execution;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One execution: fetches the inputs, smallest first, so that the keys of each narrow the others.
 *
 * <p>There are no statistics. An input that nothing else could narrow, or that a key holds to few rows, is fetched at
 * once. Others are <i>probed</i>: fetched with a LIMIT, which is enough if they turn out small. Only when all are large
 * are they counted. So the cost of choosing follows the size of the smallest input.
 */
final class Gathering {
    /** The rows of a first probe. */
    static final int FEW = 1000;

    /** Those of a second probe. */
    static final int MANY = 30_000;

    private static final int FIRST_TOP_ROWS = 100;
    private static final int TOP_ROWS_GROWTH = 8;

    /** The least that an input was found to hold, under the conditions that it had then. */
    private record Size(List<Integer> state, long rows) {}

    private final GatherPlan plan;
    private final Execution execution;
    private final ReadMode reads;
    private final Map<Input, Size> sizes = new HashMap<>();
    private Narrowing known;

    /** How many of its first rows to take from the table of {@link TopRows}; 0 for all. */
    private long topRows;

    /** What was known before those were fetched, if there may be more. */
    private @Nullable Narrowing beforeTopRows;

    Gathering(GatherPlan plan, Execution execution, ReadMode reads, Map<Input, Fetched> fetched) {
        this.plan = plan;
        this.execution = execution;
        this.reads = reads;
        this.known = new Narrowing(plan.links(), execution.tokens().dialect());
        fetched.forEach(known::add);
        TopRows top = plan.top();
        long needed = top == null ? 0 : RowCounts.reach(top.limit(), execution);
        if (top != null && (top.trial() == null || top.table().locks())) {
            topRows = needed;
        } else if (needed > 0 && needed <= MANY) {
            topRows = Math.max(2 * needed, FIRST_TOP_ROWS);
        }
    }

    Route next() {
        boolean nothingAsked = plan.asksForNoRows(execution);
        List<Input> waiting =
                plan.inputs().stream().filter(input -> !known.has(input)).toList();
        for (Input input : waiting) {
            if (input instanceof TableInput table && !table.computes() && (nothingAsked || known.hasNoKeys(input))) {
                known.addEmpty(input);
            }
        }
        if (waiting.stream().anyMatch(known::has)) {
            return next();
        }
        if (waiting.isEmpty()) {
            return finish();
        }
        List<Input> ready = only(
                waiting,
                input -> !known.awaitsKeys(input) || known.isPinned(input) || known.hasNoKeys(input) || nothingAsked);
        if (!ready.isEmpty()) {
            return fetch(ready);
        }
        Derivation derivation = waiting.stream()
                .flatMap(input -> known.paths(input).stream())
                .flatMap(path -> path.from() instanceof Derivation each ? Stream.of(each) : Stream.empty())
                .filter(each -> !known.has(each) && each.needs().stream().allMatch(known::has))
                .findFirst()
                .orElse(null);
        return derivation != null ? derive(derivation) : choose(waiting);
    }

    private Route choose(List<Input> waiting) {
        List<Input> probable =
                only(waiting, input -> !input.summarizes() && !input.locks() && !isTop(input) && size(input) == null);
        List<Input> restricted = only(probable, known::isRestricted);
        if (!restricted.isEmpty()) {
            return probe(restricted, FEW);
        }
        List<Input> top = only(waiting, this::isTop);
        if (!top.isEmpty()) {
            return fetch(top);
        }
        if (!probable.isEmpty()) {
            return probe(probable, FEW);
        }
        Walk walk = Walk.among(waiting, known, plan.remainder(), execution, reads);
        return walk != null ? walk.run(this::next) : smallest(candidates(waiting));
    }

    /** The inputs of which one is to be fetched next, without further keys. */
    private List<Input> candidates(List<Input> waiting) {
        List<Input> left = preferring(
                waiting,
                input -> known.paths(input).stream()
                        .noneMatch(path -> path.from() instanceof Derivation && !known.has(path.from())));
        return preferring(left, input -> input.summarizes() || known.isRestricted(input));
    }

    private Route smallest(List<Input> candidates) {
        // A probe would lock rows, or start a snapshot, that a locking read does not.
        if (candidates.size() == 1 || candidates.stream().anyMatch(Input::locks)) {
            return fetch(candidates.subList(0, 1));
        }
        List<Input> unprobed = new ArrayList<>();
        for (Input input : candidates) {
            Size size = size(input);
            // Two partners would each make the shards do the same join.
            boolean joined = known.partners(input).stream().anyMatch(partner -> unprobed.contains(partner.table()));
            if (input.takesLimit() && (size == null || size.rows() <= MANY) && !joined) {
                unprobed.add(input);
            }
        }
        if (!unprobed.isEmpty()) {
            List<Input> plain = only(unprobed, input -> !input.summarizes());
            // A summary reads all its rows whatever the limit, so the others wait for the keys of one that reads few.
            return probe(plain.isEmpty() ? preferring(unprobed, known::hasSelectiveKeys) : plain, MANY);
        }
        List<TableInput> tables = candidates.stream()
                .flatMap(input ->
                        input instanceof TableInput table && !table.summarizes() ? Stream.of(table) : Stream.empty())
                .toList();
        return tables.size() > 1
                ? fetchSmallest(tables)
                : fetch(List.of(tables.isEmpty() ? candidates.get(0) : tables.get(0)));
    }

    private static List<Input> only(List<Input> inputs, Predicate<Input> test) {
        return inputs.stream().filter(test).toList();
    }

    private static List<Input> preferring(List<Input> inputs, Predicate<Input> test) {
        return inputs.stream().anyMatch(test) ? only(inputs, test) : inputs;
    }

    private @Nullable Size size(Input input) {
        Size size = sizes.get(input);
        return size != null && size.state().equals(known.state(input)) ? size : null;
    }

    private boolean isTop(Input input) {
        TopRows top = plan.top();
        return top != null && topRows > 0 && top.table().equals(input);
    }

    private Route fetch(List<Input> inputs) {
        List<Tokens> queries = inputs.stream()
                .map(input -> input.query(request(input)).toTokens(execution))
                .toList();
        return new Route.Queries(queries, purpose(inputs), results -> {
            Map<Input, Fetched> fetched = new HashMap<>();
            for (int i = 0; i < inputs.size(); i++) {
                fetched.put(inputs.get(i), new Fetched(queries.get(i), results.get(i)));
            }
            known.addAll(Maps.filterKeys(fetched, input -> !isTop(input)));
            Maps.filterKeys(fetched, this::isTop).forEach((top, rows) -> {
                beforeTopRows = rows.rows().count() == topRows ? known.copy() : null;
                known.add(top, rows);
            });
            return next();
        });
    }

    private Input.Request request(Input input) {
        if (plan.asksForNoRows(execution)) {
            return new Input.Request(List.of(Sql.text("FALSE")), Sql.NONE, Input.Request.ALL);
        }
        return isTop(input)
                ? new Input.Request(
                        known.keyConditions(input),
                        Objects.requireNonNull(plan.top()).orderBy(),
                        topRows)
                : new Input.Request(known.conditions(input, true), Sql.NONE, Input.Request.ALL);
    }

    private Route probe(List<Input> inputs, int limit) {
        List<Tokens> queries = inputs.stream()
                .map(input -> input.query(new Input.Request(known.conditions(input, limit > FEW), Sql.NONE, limit + 1L))
                        .toTokens(execution))
                .toList();
        return new Route.Queries(
                queries, "keep each that has at most " + limit + " rows; " + purpose(inputs), results -> {
                    Map<Input, Fetched> complete = new HashMap<>();
                    for (int i = 0; i < inputs.size(); i++) {
                        Input input = inputs.get(i);
                        if (results.get(i).count() <= limit) {
                            complete.put(input, new Fetched(queries.get(i), results.get(i)));
                        } else {
                            sizes.put(input, new Size(known.state(input), limit + 1L));
                        }
                    }
                    known.addAll(complete);
                    return next();
                });
    }

    /** Counts without partners, which would cost as much as the join. */
    private Route fetchSmallest(List<TableInput> tables) {
        List<Tokens> queries = tables.stream()
                .map(table -> table.select(Sql.text("COUNT(*)"), known.keyConditions(table))
                        .toTokens(execution))
                .toList();
        return new Route.Queries(queries, "fetch the smallest first", results -> {
            List<Long> counts = results.stream()
                    .map(rows -> Objects.requireNonNull(rows.iterator().next().get(0)))
                    .map(digits -> Long.valueOf(new String(digits, StandardCharsets.US_ASCII)))
                    .toList();
            return fetch(List.of(tables.get(counts.indexOf(Collections.min(counts)))));
        });
    }

    private Route derive(Derivation derivation) {
        long staged = derivation.needs().stream()
                .flatMap(input -> Stream.ofNullable(known.fetched().get(input)))
                .mapToLong(fetched -> fetched.rows().count())
                .sum();
        if (staged > MANY) {
            known.add(derivation, null);
            return next();
        }
        return Walk.evaluate(derivation, known, plan.remainder(), execution, reads, rows -> {
            known.add(derivation, rows);
            return next();
        });
    }

    private Route finish() {
        TopRows top = plan.top();
        Narrowing before = beforeTopRows;
        Query.Select trial = top == null || before == null ? null : top.trial();
        if (top == null || before == null || trial == null) {
            return result();
        }
        long needed = RowCounts.reach(top.limit(), execution);
        Evaluation enough = plan.remainder()
                .part(writer -> TopRows.trial(trial, writer, needed), known.fetched(), execution, reads);
        return new Route.Stored(new Route.Evaluate(enough), "take more rows if these give too few", rows -> {
            if (rows.count() > 0) {
                return result();
            }
            known = before;
            beforeTopRows = null;
            sizes.clear();
            topRows = topRows > MANY ? 0 : topRows * (top.table().locks() ? 2 : TOP_ROWS_GROWTH);
            return next();
        });
    }

    private Route result() {
        return new Route.Evaluate(plan.remainder().whole(known.fetched(), execution, reads));
    }

    /** What follows a fetch, as EXPLAIN ROUTE says it. */
    private String purpose(List<Input> fetching) {
        String others = plan.inputs().stream()
                .filter(input -> !known.has(input) && !fetching.contains(input))
                .map(input -> input.name()
                        + known.paths(input).stream()
                                .map(path -> path.column().name() + " from "
                                        + path.from().name())
                                .distinct()
                                .collect(Collectors.joining(", ", " by its keys (", ")")))
                .collect(Collectors.joining(", "));
        return (others.isEmpty() ? "" : "fetch " + others + "; ") + "evaluate the statement on one server";
    }
}
