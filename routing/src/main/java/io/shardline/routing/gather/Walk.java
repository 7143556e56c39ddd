package io.shardline.routing.gather;

import io.shardline.config.ReadMode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.rewrite.Execution;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the tables that a recursive common table steps through, a level at a time: evaluates the recursion over the
 * rows so far, and fetches those that its rows join to, until that asks for no new key.
 */
final class Walk {
    /** Each level stages all the rows again, so a deeper recursion takes its tables whole. */
    private static final int MAX_LEVELS = 200;

    private final Map<Input, KeyPath> steps;
    private final Narrowing known;
    private final Narrowing reached;
    private final Remainder remainder;
    private final Execution execution;
    private final ReadMode reads;
    private final Map<Input, Set<String>> asked = new HashMap<>();
    private int levels;

    private Walk(Map<Input, KeyPath> steps, Narrowing known, Remainder remainder, Execution execution, ReadMode reads) {
        this.steps = steps;
        this.known = known;
        this.reached = known.copy();
        this.remainder = remainder;
        this.execution = execution;
        this.reads = reads;
    }

    /** Null unless there is a recursion that lacks only the tables that it steps through. */
    static @Nullable Walk among(
            List<Input> waiting, Narrowing known, Remainder remainder, Execution execution, ReadMode reads) {
        Map<Input, KeyPath> steps = new LinkedHashMap<>();
        for (Input input : waiting) {
            for (KeyPath path : known.paths(input)) {
                if (!known.has(path.from()) && needs(path).contains(input)) {
                    steps.putIfAbsent(input, path);
                }
            }
        }
        boolean dropped = true;
        while (dropped) {
            Set<Input> stepped = Set.copyOf(steps.keySet());
            dropped = steps.values()
                    .removeIf(path ->
                            !needs(path).stream().allMatch(input -> known.has(input) || stepped.contains(input)));
        }
        return steps.isEmpty() ? null : new Walk(steps, known, remainder, execution, reads);
    }

    private static List<Input> needs(KeyPath path) {
        return path.from() instanceof Derivation derivation ? derivation.needs() : List.of();
    }

    /** Evaluates a derivation over what is known. What follows gets null if it has too many rows. */
    static Route evaluate(
            Derivation derivation,
            Narrowing known,
            Remainder remainder,
            Execution execution,
            ReadMode reads,
            Function<@Nullable StoredRows, Route> next) {
        Evaluation keys = remainder.part(
                writer -> derivation.query(writer, Gathering.MANY + 1L), known.fetched(), execution, reads);
        return new Route.Stored(
                new Route.Evaluate(keys),
                "fetch by the keys that " + derivation.name() + " gives",
                rows -> next.apply(rows.count() > Gathering.MANY ? null : rows));
    }

    Route run(Supplier<Route> then) {
        return step(List.copyOf(steps.keySet()), 0, 0, then);
    }

    /** @param settled how many tables in a row have been asked for nothing new */
    private Route step(List<Input> tables, int turn, int settled, Supplier<Route> then) {
        if (settled == tables.size()) {
            for (Input table : tables) {
                Fetched rows = reached.fetched().get(table);
                if (rows == null) {
                    known.addEmpty(table);
                } else {
                    known.add(table, rows);
                }
            }
            return then.get();
        }
        Input table = tables.get(turn % tables.size());
        KeyPath path = Objects.requireNonNull(steps.get(table));
        return evaluate((Derivation) path.from(), reached, remainder, execution, reads, rows -> {
            Keys keys =
                    rows == null ? null : Keys.of(path, rows, execution.tokens().dialect());
            if (keys == null || ++levels > MAX_LEVELS) {
                steps.values().forEach(each -> known.add((Derivation) each.from(), null));
                return then.get();
            }
            Set<String> all = asked.computeIfAbsent(table, key -> new LinkedHashSet<>());
            if (!all.addAll(keys.literals())) {
                return step(tables, turn + 1, settled + 1, then);
            }
            List<Sql> conditions = known.keyConditions(table);
            conditions.add(new Keys(List.copyOf(all)).condition(table.nameOf(path.column())));
            Tokens query = table.query(new Input.Request(conditions, Sql.NONE, Input.Request.ALL))
                    .toTokens(execution);
            return new Route.Query(query, "take the recursion one level further", false, fetched -> {
                reached.add(table, new Fetched(query, fetched));
                return step(tables, turn + 1, 0, then);
            });
        });
    }
}
