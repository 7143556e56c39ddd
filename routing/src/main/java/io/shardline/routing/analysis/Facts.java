package io.shardline.routing.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Conditions that hold together, and the columns that they make equal. */
final class Facts {
    private final boolean seeThroughBlocks;
    private final List<Condition> conditions = new ArrayList<>();
    private final Map<SourceColumn, List<SourceColumn>> equal = new HashMap<>();

    private Facts(boolean seeThroughBlocks) {
        this.seeThroughBlocks = seeThroughBlocks;
    }

    /**
     * What holds for the rows of a source that matter: taking all other rows out of it leaves the statement's result as
     * it is.
     *
     * @param seeThroughBlocks false if a block may depend on rows that are filtered out later
     */
    static Facts about(Source source, boolean seeThroughBlocks) {
        Facts facts = new Facts(seeThroughBlocks);
        facts.addFilters(source);
        return facts;
    }

    /** What holds for every row that passes a block's WHERE clause. */
    static Facts guaranteedBy(Block block, boolean seeThroughBlocks) {
        Facts facts = new Facts(seeThroughBlocks);
        facts.addAll(block.relation().guaranteed());
        return facts;
    }

    private void addFilters(Source source) {
        addAll(source.filters());
        addSurroundings(source.block());
    }

    private void addSurroundings(Block block) {
        if (!seeThroughBlocks) {
            return;
        }
        Source consumer = block.consumer();
        Block enclosing = block.enclosing();
        if (consumer != null) {
            for (SourceColumn column : consumer.columns().all()) {
                SourceColumn origin = column.origin();
                if (origin != null && block.filtersBy(origin)) {
                    equate(column, origin);
                }
            }
            addFilters(consumer);
        } else if (enclosing != null) {
            addAll(block.comparisons());
            addAll(enclosing.relation().guaranteed());
            addSurroundings(enclosing);
        }
    }

    private void addAll(List<Condition> more) {
        for (Condition condition : more) {
            if (condition instanceof Condition.Equal equality) {
                equate(equality.left(), equality.right());
            } else if (condition instanceof Condition.RowOf row) {
                addDerived(row.source());
            } else {
                conditions.add(condition);
            }
        }
    }

    private void addDerived(Source source) {
        Block body = source.body();
        if (body == null || !seeThroughBlocks) {
            return;
        }
        for (SourceColumn column : source.columns().all()) {
            SourceColumn origin = column.origin();
            if (origin != null) {
                equate(column, origin);
            }
        }
        addAll(body.relation().guaranteed());
    }

    private void equate(SourceColumn a, SourceColumn b) {
        if (a.comparesLike(b)) {
            equal.computeIfAbsent(a, column -> new ArrayList<>()).add(b);
            equal.computeIfAbsent(b, column -> new ArrayList<>()).add(a);
        }
    }

    /** The conditions other than equalities of columns. */
    List<Condition> conditions() {
        return conditions;
    }

    /** The column and all that equal it. */
    Set<SourceColumn> equalTo(SourceColumn column) {
        Set<SourceColumn> found = new HashSet<>(Set.of(column));
        Deque<SourceColumn> pending = new ArrayDeque<>(found);
        while (!pending.isEmpty()) {
            equal.getOrDefault(pending.pop(), List.of()).stream()
                    .filter(found::add)
                    .forEach(pending::push);
        }
        return found;
    }

    /** Whether rows that agree on some columns agree on all the columns that place a table. */
    boolean fixes(TableUse use, Set<SourceColumn> columns) {
        return use.keyColumns().stream().allMatch(key -> equalTo(key).stream().anyMatch(columns::contains));
    }
}
