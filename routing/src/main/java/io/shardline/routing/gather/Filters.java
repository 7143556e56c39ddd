package io.shardline.routing.gather;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Facts;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Nulls;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Filter}s of one source. */
final class Filters {
    /**
     * A clause whose own columns can be read as the source's, be it in its block or around a derived table.
     *
     * @param seesNulls whether a row that is taken away may come back to the clause as NULLs
     */
    private record View(Map<SourceColumn, SourceColumn> columns, boolean seesNulls) {
        static final View NONE = new View(Map.of(), true);
    }

    private record Implied(Sql sql, Set<SourceColumn> listed) {}

    private final Subject subject;
    private final Tokens tokens;
    private final Source source;
    private final Function<SourceColumn, Sql> naming;
    private final IdentityHashMap<Expression, View> views = new IdentityHashMap<>();

    /** For each column that equals one of the source's, those that it equals. */
    private final Multimap<SourceColumn, SourceColumn> equal = LinkedHashMultimap.create();

    private Filters(Subject subject, Source source, Function<SourceColumn, Sql> naming) {
        this.subject = subject;
        this.tokens = subject.tokens;
        this.source = source;
        this.naming = naming;
    }

    /** @param naming how the filters are to name the source's columns */
    static List<Filter> of(Subject subject, Source source, Facts facts, Function<SourceColumn, Sql> naming) {
        List<SourceColumn> columns = source.allColumns();
        return columns == null || !subject.mayFilter()
                ? List.of()
                : new Filters(subject, source, naming).find(columns, facts);
    }

    private List<Filter> find(List<SourceColumn> columns, Facts facts) {
        columns.forEach(column -> facts.equalTo(column).forEach(other -> equal.put(other, column)));
        addViews(source, Maps.toMap(columns, column -> column), false);
        List<Filter> filters = new ArrayList<>();
        Set<Expression> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Expression clause : facts.clauses()) {
            View view = views.getOrDefault(clause, View.NONE);
            for (Expression conjunct : seen.add(clause) ? clause.conjuncts() : List.<Expression>of()) {
                Implied implied = implied(conjunct, view);
                if (implied != null) {
                    boolean whole =
                            !view.seesNulls() && source.equals(subject.onlySourceOf(conjunct)) && fits(conjunct, view);
                    boolean constant = subject.columnsIn(conjunct.span()).isEmpty();
                    filters.add(new Filter(implied.sql(), conjunct.span(), whole, implied.listed(), constant));
                }
            }
        }
        return filters;
    }

    private void addViews(Source level, Map<SourceColumn, SourceColumn> columns, boolean seesNulls) {
        level.clauses()
                .forEach(clause -> views.put(clause.expression(), new View(columns, seesNulls || clause.seesNulls())));
        Block block = level.block();
        Block.Reader reader = block.reader();
        if (reader == null) {
            return;
        }
        // Where equal rows are put together, one text stands for others that a condition could tell from it.
        boolean keepsRows = !block.aggregates() && !block.select().distinct() && !block.hasWindows();
        Map<SourceColumn, SourceColumn> outer = new HashMap<>();
        reader.inputs().forEach((column, input) -> {
            SourceColumn own = columns.get(input);
            if (own != null && ((keepsRows && column.origin() != null) || isSameValue(column, input))) {
                outer.put(column, own);
            }
        });
        addViews(reader.source(), outer, seesNulls || level.nullExtended());
    }

    private static boolean isSameValue(SourceColumn column, SourceColumn input) {
        ColumnSchema a = column.comparedAs();
        ColumnSchema b = input.comparedAs();
        return a != null && b != null && a.collation() == null && a.columnType().equals(b.columnType());
    }

    private @Nullable Implied implied(Expression condition, View view) {
        Implied byEquality = byEquality(condition);
        if (byEquality != null && (!fits(condition, view) || isEqualToSeveral(condition))) {
            return byEquality;
        }
        if (fits(condition, view)) {
            return new Implied(
                    substituted(condition, view.columns()), byEquality == null ? Set.of() : byEquality.listed());
        }
        boolean any = condition instanceof Expression.Or;
        if (!any && !(condition instanceof Expression.And)) {
            return null;
        }
        List<Sql> parts = new ArrayList<>();
        for (Expression child : condition.children()) {
            Implied part = implied(child, view);
            if (part != null) {
                parts.add(part.sql().inParentheses());
            } else if (any) {
                return null;
            }
        }
        return parts.isEmpty() ? null : new Implied(Sql.join(any ? " OR " : " AND ", parts), Set.of());
    }

    /** Whether the condition can be applied as it is. One without columns can wherever it stands. */
    private boolean fits(Expression condition, View view) {
        Collection<Expression.Column> names = subject.columnsIn(condition.span());
        for (Expression.Column name : names) {
            SourceColumn column = subject.column(name);
            if (column == null || !view.columns().containsKey(column)) {
                return false;
            }
        }
        return subject.isPure(condition.span())
                && Subject.isPerRow(condition)
                && (names.isEmpty() || !view.seesNulls() || Nulls.rejects(condition, tokens))
                && searchesAlike(condition);
    }

    /** Of a full-text search, only a filter in boolean mode is the same on a part of the table. */
    private boolean searchesAlike(Expression condition) {
        TableUse use = source.use();
        Span span = condition.span();
        if (!subject.hasWord(span, "AGAINST") || (use != null && !use.table().isSharded())) {
            return true;
        }
        if (condition instanceof Expression.And
                || condition instanceof Expression.Or
                || condition instanceof Expression.Not) {
            return condition.children().stream().allMatch(this::searchesAlike);
        }
        return tokens.is(span.from(), "MATCH")
                && condition instanceof Expression.Call
                && tokens.is(span.to() - 3, "BOOLEAN");
    }

    private Sql substituted(Expression condition, Map<SourceColumn, SourceColumn> columns) {
        List<Sql> parts = new ArrayList<>();
        int copied = condition.span().from();
        for (Expression.Column name : subject.columnsIn(condition.span())) {
            Span span = name.span();
            parts.add(Sql.copy(copied, span.from()));
            parts.add(span.from() == condition.span().from() ? Sql.NONE : gapBefore(span.from()));
            parts.add(naming.apply(Objects.requireNonNull(columns.get(subject.column(name)))));
            parts.add(span.to() == condition.span().to() ? Sql.NONE : gapBefore(span.to()));
            copied = span.to();
        }
        parts.add(Sql.copy(copied, condition.span().to()));
        return Sql.join("", parts);
    }

    private Sql gapBefore(int token) {
        return tokens.end(token - 1) == tokens.start(token) ? Sql.NONE : Sql.text(" ");
    }

    private boolean isEqualToSeveral(Expression comparison) {
        SourceColumn column = comparedColumn(comparison);
        return column != null && equal.get(column).size() > 1;
    }

    /** A comparison of a column with constants holds for all that equal the column. */
    private @Nullable Implied byEquality(Expression condition) {
        SourceColumn column = comparedColumn(condition);
        ColumnSchema type = column == null ? null : column.comparedAs();
        if (column == null || type == null || !equal.containsKey(column)) {
            return null;
        }
        List<Sql> copies = equal.get(column).stream()
                .map(own -> substituted(condition, Map.of(column, own)))
                .toList();
        Sql all = copies.size() == 1 ? copies.get(0) : Sql.conditions("", copies);
        boolean lists = condition instanceof Expression.In in
                ? !in.negated()
                : condition instanceof Expression.Binary binary && binary.operator() == Operator.EQUAL;
        return new Implied(
                type.collation() == null ? all : ifComparedAsText(all, condition, column),
                lists ? Set.copyOf(equal.get(column)) : Set.of());
    }

    /** The one column of a comparison whose other operands are constant. */
    private @Nullable SourceColumn comparedColumn(Expression condition) {
        Collection<Expression.Column> names = subject.columnsIn(condition.span());
        if (names.size() != 1 || !subject.isPure(condition.span()) || !Subject.isPerRow(condition)) {
            return null;
        }
        Expression.Column name = names.iterator().next();
        boolean compared = condition instanceof Expression.Binary binary
                ? binary.operator().isComparison()
                        && binary.operator() != Operator.NULL_SAFE_EQUAL
                        && binary.children().contains(name)
                : (condition instanceof Expression.In || condition instanceof Expression.Between)
                        && condition.children().get(0).equals(name);
        return compared ? subject.column(name) : null;
    }

    /** Equal texts can differ as numbers or as bytes. What a list holds is not known until the statement runs. */
    private Sql ifComparedAsText(Sql filter, Expression comparison, SourceColumn column) {
        Sql original = column.source().equals(source) && fits(comparison, new View(Map.of(column, column), true))
                ? substituted(comparison, Map.of(column, column))
                : Sql.text("TRUE");
        List<Span> constants = comparison.children().stream()
                .filter(operand -> !(operand instanceof Expression.Column))
                .map(Expression::span)
                .toList();
        return out -> {
            Execution execution = out.execution();
            boolean text = constants.stream().allMatch(span -> isText(execution.tokens(), execution.span(span)));
            (text ? filter : original).write(out);
        };
    }

    private static boolean isText(Tokens tokens, Span constants) {
        return IntStream.range(constants.from(), constants.to())
                .allMatch(i -> tokens.kind(i) == TokenKind.STRING
                        || tokens.is(i, "(")
                        || tokens.is(i, ",")
                        || tokens.is(i, ")")
                        || tokens.is(i, "NULL")
                        || isTextIntroducer(tokens, i)
                        || (tokens.kind(i) == TokenKind.HEX && isTextIntroducer(tokens, i - 1)));
    }

    private static boolean isTextIntroducer(Tokens tokens, int i) {
        return tokens.word(i).startsWith("_") && !tokens.is(i, "_BINARY");
    }
}
