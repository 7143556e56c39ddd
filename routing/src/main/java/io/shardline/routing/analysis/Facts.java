package io.shardline.routing.analysis;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Conditions that hold together, and the columns that they make equal. */
public final class Facts {
    private final boolean seeThroughBlocks;
    private final List<Condition> conditions = new ArrayList<>();
    private final List<Expression> clauses = new ArrayList<>();

    /** The blocks that lie between the source and the statement's result. */
    private final Set<Block> path = new HashSet<>();

    private final Map<SourceColumn, List<SourceColumn>> equal = new HashMap<>();

    /** Equalities between columns of different or unknown types, which are not transitive. */
    private final Map<SourceColumn, List<SourceColumn>> converted = new HashMap<>();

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
        source.clauses().forEach(clause -> clauses.add(clause.expression()));
        addSurroundings(source.block());
    }

    private void addSurroundings(Block block) {
        if (!seeThroughBlocks) {
            return;
        }
        path.add(block);
        Block.Reader reader = block.reader();
        Block enclosing = block.enclosing();
        if (reader != null) {
            reader.inputs().forEach(this::equate);
            addFilters(reader.source());
        } else if (enclosing != null) {
            addAll(block.comparisons());
            addAll(enclosing.relation().guaranteed());
            // An aggregate's select list is evaluated even where a constant condition lets no row pass.
            if (!enclosing.inventsRows()
                    || enclosing.select().source().contains(block.select().span())) {
                clauses.addAll(enclosing.relation().clauses());
            }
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
                if (condition instanceof Condition.Either either) {
                    addCommonEqualities(either.branches());
                }
            }
        }
    }

    private void addCommonEqualities(List<List<Condition>> branches) {
        for (Condition condition : branches.get(0)) {
            if (condition instanceof Condition.Equal equality) {
                Condition mirrored = new Condition.Equal(/* left= */ equality.right(), /* right= */ equality.left());
                if (branches.stream().allMatch(branch -> branch.contains(equality) || branch.contains(mirrored))) {
                    equate(equality.left(), equality.right());
                }
            }
        }
    }

    private void addRowOf(Block block) {
        addAll(block.relation().guaranteed());
        clauses.addAll(block.relation().clauses());
    }

    /** Adds what holds for the row that each IN and EXISTS among the facts must find. */
    void addWitnesses(Binder names, Tokens tokens) {
        Set<Block> seen = new HashSet<>(path);
        for (int i = 0; i < clauses.size() && seeThroughBlocks; i++) {
            for (Expression conjunct : clauses.get(i).conjuncts()) {
                Expression.Subquery sought = Expression.soughtBy(conjunct, tokens);
                Block block = sought != null && sought.query() instanceof Query.Select select
                        ? names.blockOf.get(select)
                        : null;
                if (block != null && !block.inventsRows() && seen.add(block)) {
                    addRowOf(block);
                    if (conjunct instanceof Expression.In in) {
                        equateOperands(in.operand(), block, names);
                    }
                }
            }
        }
    }

    private void equateOperands(Expression operand, Block block, Binder names) {
        List<Expression> operands = operand instanceof Expression.Row ? operand.children() : List.of(operand);
        List<Block.Output> outputs = block.outputs();
        for (int i = 0; outputs != null && outputs.size() == operands.size() && i < outputs.size(); i++) {
            SourceColumn left = operands.get(i) instanceof Expression.Column name
                    ? names.resolved.get(name.span().from())
                    : null;
            SourceColumn right = block.copied(outputs.get(i));
            if (left != null && right != null) {
                equate(left, right);
            }
        }
    }

    private void addDerived(Source source) {
        Block body = source.body();
        if (body == null || !seeThroughBlocks || body.inventsRows()) {
            return;
        }
        for (SourceColumn column : source.columns().all()) {
            SourceColumn origin = column.origin();
            if (origin != null) {
                equate(column, origin);
            }
        }
        addRowOf(body);
    }

    private void equate(SourceColumn a, SourceColumn b) {
        Map<SourceColumn, List<SourceColumn>> pairs = a.comparesLike(b) ? equal : converted;
        pairs.computeIfAbsent(a, column -> new ArrayList<>()).add(b);
        pairs.computeIfAbsent(b, column -> new ArrayList<>()).add(a);
    }

    /** The conditions other than equalities of columns. */
    List<Condition> conditions() {
        return conditions;
    }

    /** The ON and WHERE clauses that the conditions come from. */
    public List<Expression> clauses() {
        return clauses;
    }

    /** The columns of other or unknown types that the server finds equal to a column. */
    public List<SourceColumn> equalOnceConverted(SourceColumn column) {
        return converted.getOrDefault(column, List.of());
    }

    /** The column and all that equal it. */
    public Set<SourceColumn> equalTo(SourceColumn column) {
        Set<SourceColumn> found = new LinkedHashSet<>(Set.of(column));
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
