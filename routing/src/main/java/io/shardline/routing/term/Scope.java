package io.shardline.routing.term;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.ScatterSelect;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.model.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Resolves names and ordinals as the server does. A bare name in ORDER BY means a result column first; in GROUP BY, and
 * inside any expression, it means a table's column first; HAVING sees only grouped and selected columns.
 */
public final class Scope {
    private final ScatterSelect block;
    private final Terms terms;
    private final Tokens tokens;
    private final List<Term> selected = new ArrayList<>();
    private final Map<String, List<Term>> selectedByName = new HashMap<>();
    /** The items that have no name but their text, by position. */
    private final Map<Integer, Span> namedByText = new HashMap<>();

    private final Map<Span, String> usedTextNames = new HashMap<>();
    private final List<Term.Key> groupKeys;

    public Scope(ScatterSelect block, Terms terms, Tokens tokens) {
        this.block = block;
        this.terms = terms;
        this.tokens = tokens;
        block.select().items().forEach(this::select);
        groupKeys = keys(block.select().groupBy(), "GROUP BY", this::groupedName);
    }

    public List<Term> selected() {
        return selected;
    }

    public List<Term.Key> groupKeys() {
        return groupKeys;
    }

    /** The keys of ORDER BY, without constants. */
    public List<Term.Key> orderKeys() {
        return keys(block.select().orderBy(), "ORDER BY", name -> selectedAs(name, "ORDER BY")).stream()
                .filter(key -> !key.term().isConstant())
                .toList();
    }

    /** The items that were found by their text, as in {@code ORDER BY `COUNT(*)`}, which another execution may spell differently. */
    public Map<Span, String> usedTextNames() {
        return Map.copyOf(usedTextNames);
    }

    /** A part of the HAVING clause. */
    public Term havingTerm(Expression expression) {
        if (expression instanceof Expression.Column name) {
            return havingName(name);
        }
        bindHavingNames(expression);
        return terms.of(expression, Term.UNSELECTED);
    }

    /** Whether rows that agree on these values always lie in one physical table. */
    public boolean confinesToOneTable(List<Term> values) {
        return block.confinesToOneTable(
                values.stream().map(Term::column).filter(Objects::nonNull).toList());
    }

    /** The keys that order rows of different tables. Rows that agree on the shard key come from one, already in order. */
    public List<Term.Key> decisive(List<Term.Key> order) {
        List<Term> prefix = new ArrayList<>();
        for (int i = 0; i < order.size(); i++) {
            Term term = order.get(i).term();
            prefix.add(term);
            if (term.column() != null && confinesToOneTable(prefix)) {
                return order.subList(0, i + 1);
            }
        }
        return order;
    }

    private void select(SelectItem item) {
        if (item.expression() instanceof Expression.Star star) {
            List<SourceColumn> columns = block.expand(star);
            if (columns == null) {
                throw Refusals.because("the columns that * stands for are not known");
            }
            columns.forEach(column -> select(column.name(), Terms.of(column, selected.size())));
        } else {
            String ownName = item.expression() instanceof Expression.Column column ? column.name() : null;
            String name = item.alias() != null ? item.alias() : ownName;
            if (name == null && !(item.expression() instanceof Expression.Constant)) {
                name = tokens.source(item.span().from(), item.span().to());
                namedByText.put(selected.size(), item.span());
            }
            select(name, terms.of(item.expression(), selected.size()));
        }
    }

    private void select(@Nullable String name, Term term) {
        selected.add(term);
        if (name != null) {
            selectedByName
                    .computeIfAbsent(name.toLowerCase(Locale.ROOT), unused -> new ArrayList<>())
                    .add(term);
        }
    }

    private List<Term.Key> keys(
            List<OrderItem> items, String clause, Function<Expression.Column, @Nullable Term> bareNames) {
        List<Term.Key> keys = new ArrayList<>();
        for (OrderItem item : items) {
            Term term = item.expression() instanceof Expression.Column name ? bareNames.apply(name) : null;
            keys.add(new Term.Key(term != null ? term : unnamed(item, clause), item.descending()));
        }
        return keys;
    }

    private Term unnamed(OrderItem item, String clause) {
        if (item.isOrdinal()) {
            if (item.ordinal() < 1 || item.ordinal() > selected.size()) {
                throw ErrorCode.UNKNOWN_COLUMN.exception(item.ordinal(), clause);
            }
            return selected.get(item.ordinal() - 1);
        }
        Term term = bindAliases(item.expression(), clause);
        if (terms.isInteger(item.expression())) {
            throw Refusals.because("a signed or parenthesised integer in " + clause + " may be a position");
        }
        return term;
    }

    private Term bindAliases(Expression expression, String clause) {
        expression.walk().forEach(node -> {
            if (node instanceof Expression.Column name && !block.mayName(name)) {
                Term target = selectedAs(name, clause);
                if (target != null) {
                    // MariaDB rejects this, though it accepts the same with the aggregate written out.
                    if (terms.hasAggregate(target) && tokens.dialect().version().mariaDb()) {
                        throw Refusals.because(
                                "an expression in " + clause + " uses " + name.name() + ", the alias of an aggregate");
                    }
                    terms.substitute(name, target);
                }
            } else if (node instanceof Expression.Column name && !(expression instanceof Expression.Column)) {
                requireKnown(name, clause);
            }
        });
        return terms.of(expression, Term.UNSELECTED);
    }

    private @Nullable Term groupedName(Expression.Column name) {
        if (block.resolve(name) != null) {
            return null;
        }
        requireKnown(name, "GROUP BY");
        return selectedAs(name, "GROUP BY");
    }

    /** Declines a name that is both an alias and, for all that the plan knows, some other column. */
    private void requireKnown(Expression.Column name, String clause) {
        if (block.resolve(name) == null && block.mayName(name)) {
            Term target = selectedAs(name, clause);
            if (target != null
                    && !(target.expression() instanceof Expression.Column own
                            && own.name().equalsIgnoreCase(name.name()))) {
                throw ambiguous(name, clause);
            }
        }
    }

    private @Nullable Term selectedAs(Expression.Column name, String clause) {
        List<Term> matches = selectedByName.get(name.name().toLowerCase(Locale.ROOT));
        if (name.table() != null || matches == null) {
            return null;
        }
        Term first = matches.get(0);
        Span text = namedByText.get(first.position());
        if (text != null) {
            usedTextNames.put(text, name.name());
        }
        if (matches.size() > 1) {
            // Among expressions of one name, the servers' choice depends on their version.
            if (matches.stream().anyMatch(match -> match.column() == null)) {
                throw ambiguous(name, clause);
            }
            if (matches.stream().anyMatch(match -> !Objects.equals(match.column(), first.column()))) {
                throw ErrorCode.AMBIGUOUS_COLUMN.exception(name.name(), clause);
            }
        }
        return first;
    }

    private void bindHavingNames(Expression expression) {
        if (expression instanceof Expression.Aggregate) {
            bindAliases(expression, "HAVING");
        } else if (expression instanceof Expression.Column name) {
            terms.substitute(name, havingName(name));
        } else {
            expression.children().forEach(this::bindHavingNames);
        }
    }

    private Term havingName(Expression.Column name) {
        Term result = selectedAs(name, "HAVING");
        Term grouped = withColumn(groupKeys.stream().map(Term.Key::term).toList(), name);
        if (result != null && grouped != null && !Objects.equals(result.column(), grouped.column())) {
            throw ambiguous(name, "HAVING");
        }
        Term found = result != null ? result : grouped != null ? grouped : withColumn(selected, name);
        if (found == null) {
            throw ErrorCode.UNKNOWN_COLUMN.exception(
                    tokens.source(name.span().from(), name.span().to()), "HAVING");
        }
        return found;
    }

    private @Nullable Term withColumn(List<Term> candidates, Expression.Column name) {
        Term found = null;
        for (Term candidate : candidates) {
            SourceColumn column = candidate.column();
            if (column != null
                    && column.name().equalsIgnoreCase(name.name())
                    && (name.table() == null || column.equals(block.resolve(name)))) {
                if (found != null && !column.equals(found.column())) {
                    throw ambiguous(name, "HAVING");
                }
                found = candidate;
            }
        }
        return found;
    }

    private static RuntimeException ambiguous(Expression.Column name, String clause) {
        return Refusals.because(name.name() + " in " + clause + " could mean more than one thing");
    }
}
