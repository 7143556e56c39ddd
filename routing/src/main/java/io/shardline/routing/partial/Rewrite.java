package io.shardline.routing.partial;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Colocated;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.term.Digits;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One attempt to aggregate a portion of a query's tables first. Each step returns false if that would not be exact. */
final class Rewrite {
    private final Analysis analysis;
    private final Block block;
    private final Query.Select select;
    private final Tokens tokens;
    private final Span from;
    private final Portion portion;
    private final PartialTable table;
    private final Terms terms;
    private final Splices splices = new Splices();

    /** Tokens that the query around the partial table does not evaluate. */
    private final BitSet gone = new BitSet();

    /** Tokens that it evaluates for each row, and whose columns must therefore be the same throughout a partial group. */
    private final BitSet perRow = new BitSet();

    /** Tokens of the DISTINCT counts that it takes from the partial groups. */
    private final BitSet aggregated = new BitSet();

    private final Set<SourceColumn> inKeys = new HashSet<>();
    private boolean keysArePartial = true;

    /** @param from the FROM clause, without its keyword */
    Rewrite(Analysis analysis, Block block, Tokens tokens, Span from, Portion portion) {
        this.analysis = analysis;
        this.block = block;
        this.select = block.select();
        this.tokens = tokens;
        this.from = from;
        this.portion = portion;
        this.terms = new Terms(name -> analysis.columnAt(name.span().from()), tokens);
        this.table = new PartialTable(portion, tokens.dialect());
        portion.tables().forEach(span -> mark(gone, span));
        portion.pushed().forEach(condition -> mark(gone, condition.span()));
        mark(perRow, select.aggregates() ? select.source() : new Span(0, tokens.count()));
    }

    /** The whole statement; null if this portion does not do. */
    @Nullable
    Fragment statement() {
        return groupKeys() && aggregates() && columns() && reduces() ? assemble() : null;
    }

    private static void mark(BitSet tokens, Span span) {
        tokens.set(span.from(), span.to());
    }

    private boolean groupKeys() {
        for (OrderItem item : select.groupBy()) {
            Expression key = meaning(item);
            if (key == null
                    || key.walk()
                            .anyMatch(node -> node instanceof Expression.Aggregate
                                    || node instanceof Expression.Window
                                    || isUnknown(node))) {
                return false;
            }
            columnsOf(key).forEach(inKeys::add);
            keysArePartial &= groupBy(key);
        }
        return true;
    }

    /** A column wins over an alias. */
    private @Nullable Expression meaning(OrderItem item) {
        List<Block.Output> outputs = Objects.requireNonNull(block.outputs());
        if (item.isOrdinal()) {
            return item.ordinal() >= 1 && item.ordinal() <= outputs.size()
                    ? outputs.get(item.ordinal() - 1).expression()
                    : null;
        }
        if (item.expression() instanceof Expression.Column name && name.table() == null && isUnknown(name)) {
            List<Block.Output> named = outputsNamed(name.name());
            return named.size() == 1 ? named.get(0).expression() : null;
        }
        return item.expression();
    }

    private List<Block.Output> outputsNamed(String name) {
        return Objects.requireNonNull(block.outputs()).stream()
                .filter(output -> name.equalsIgnoreCase(output.name()))
                .toList();
    }

    /** Has each partial group agree on a value. Returns whether it is a value of the portion alone. */
    private boolean groupBy(Expression value) {
        List<SourceColumn> columns = columnsOf(value);
        boolean inexact =
                !(value instanceof Expression.Column) && new Digits(terms).hidden(terms.of(value, Term.UNSELECTED));
        if (inexact
                || !columns.stream().allMatch(portion::has)
                || value.walk().anyMatch(Expression.Subquery.class::isInstance)) {
            mark(perRow, value.span());
            return false;
        }
        if (value instanceof Expression.Column) {
            table.groupBy(columns.get(0));
        } else if (!columns.isEmpty()) {
            table.groupBy(value);
        }
        return true;
    }

    private boolean aggregates() {
        AggregateSplit split = new AggregateSplit(portion, table, terms, new Averages(block, terms, tokens.dialect()));
        List<Expression.Aggregate> calls = select.outputExpressions()
                .flatMap(Expression::walk)
                .flatMap(node -> node instanceof Expression.Aggregate call ? Stream.of(call) : Stream.empty())
                .toList();
        boolean confined = confinesDistinctValues(calls, split);
        for (Expression.Aggregate call : calls) {
            if (call.walk()
                    .skip(1)
                    .anyMatch(node -> isUnknown(node)
                            || node instanceof Expression.Aggregate
                            || node instanceof Expression.Window
                            || node instanceof Expression.Subquery)) {
                return false;
            }
            String combined = split.split(call, confined);
            if (combined != null) {
                mark(gone, call.span());
                splices.replace(call.span(), Fragment.text(combined));
            } else if (call.name().equals("COUNT") && call.distinct()) {
                call.arguments().forEach(this::groupBy);
                mark(aggregated, call.span());
            } else if (AggregateSplit.ignoresDuplicates(call)) {
                mark(perRow, call.span());
            } else if (call.name().equals("COUNT")
                    && call.arguments().size() == 1
                    && !(call.arguments().get(0) instanceof Expression.Star)
                    && columnsOf(call).stream().noneMatch(portion::has)) {
                Fragment value = Fragment.copy(call.arguments().get(0).span());
                splices.replace(call.span(), split.countOf(value));
            } else {
                return false;
            }
        }
        return true;
    }

    /** Counts of distinct values add up if each table gives one partial group for a group, and no value is in two tables. */
    private boolean confinesDistinctValues(List<Expression.Aggregate> calls, AggregateSplit split) {
        if (!(portion.place() instanceof Portion.Place.Alone)
                || !portion.remaining().isEmpty()
                || select.rollup()
                || !keysArePartial) {
            return false;
        }
        return calls.stream().allMatch(call -> {
            if (!call.distinct()) {
                return !AggregateSplit.ignoresDuplicates(call) || split.split(call, false) != null;
            }
            Set<SourceColumn> values = table.grouped();
            call.arguments().stream()
                    .filter(Expression.Column.class::isInstance)
                    .forEach(name -> values.addAll(columnsOf(name)));
            return call.name().equals("COUNT") && new Colocated(analysis).confines(values);
        });
    }

    /** Goes by tokens, so that names in subqueries and in USING count too. */
    private boolean columns() {
        skipAliases();
        boolean storingLoses = computesMoreThanItStores();
        Map<Span, SourceColumn> qualified = new LinkedHashMap<>();
        for (int i = gone.nextClearBit(select.head().to()); i < tokens.count(); ) {
            int end = Syntax.isName(tokens, i) ? Syntax.endOfName(tokens, i) : i + 1;
            SourceColumn known = analysis.columnAt(i);
            List<SourceColumn> meant = known != null ? List.of(known) : mayMean(i, end);
            if (meant.size() > 1 || (known == null && !meant.isEmpty() && end > i + 1)) {
                return false;
            }
            if (!meant.isEmpty() && portion.has(meant.get(0))) {
                SourceColumn column = meant.get(0);
                if (column.schema() == null && storingLoses) {
                    return false;
                }
                if (perRow.get(i)) {
                    table.groupExactlyBy(column);
                } else if (!inKeys.contains(column)
                        && !aggregated.get(i)
                        && tokens.dialect().has(SqlMode.ONLY_FULL_GROUP_BY)) {
                    // That is an error, unless MySQL knows that a key of the column's own table decides it.
                    return false;
                }
                if (end > i + 1) {
                    qualified.put(new Span(i, end), column);
                } else if (!table.showByName(column)) {
                    return false;
                }
            }
            i = gone.nextClearBit(end);
        }
        qualified.forEach((span, column) -> splices.replace(span, Fragment.text(table.show(column))));
        return true;
    }

    /** A derived table that the server merges into the query passes on hidden digits, and what kind of text it has. */
    private boolean computesMoreThanItStores() {
        return terms.mentionsJson()
                || Stream.of(select.head(), from)
                        .flatMapToInt(span -> IntStream.range(span.from(), span.to()))
                        .anyMatch(i -> tokens.is(i, "/") || tokens.is(i, "COLLATE"));
    }

    /** An alias is no column, even if one has its name. */
    private void skipAliases() {
        select.items().stream()
                .filter(item -> item.alias() != null)
                .forEach(item -> gone.set(item.span().to() - 1));
        for (OrderItem item : select.orderBy()) {
            if (item.expression() instanceof Expression.Column name
                    && name.table() == null
                    && !outputsNamed(name.name()).isEmpty()) {
                mark(gone, name.span());
            }
        }
    }

    /** The portion's columns that a name could be, although the analysis has not found it to be one. */
    private List<SourceColumn> mayMean(int start, int end) {
        if (!Syntax.isName(tokens, start) || tokens.is(end, "(")) {
            return List.of();
        }
        List<Source> sources = portion.sources().stream()
                .filter(source -> end == start + 1 || source.name().equalsIgnoreCase(tokens.name(end - 3)))
                .toList();
        return PartialTable.named(sources, tokens.name(end - 1));
    }

    /** With a unique key of every table among the groups' columns, each row would be a group. */
    private boolean reduces() {
        Set<SourceColumn> grouped = table.grouped();
        return portion.sources().stream().anyMatch(source -> {
            TableUse use = source.use();
            return use == null
                    || (use.table().isSharded()
                            && use.schema().uniqueKeys().stream()
                                    .noneMatch(key -> grouped.containsAll(use.columns(key))));
        });
    }

    private Fragment assemble() {
        List<Fragment> items = select.items().stream().map(this::item).toList();
        Fragment where = Fragment.clause(
                " WHERE ",
                " AND ",
                portion.remaining().stream()
                        .map(condition -> splices.copy(condition.span()).between("(", ")"))
                        .toList());
        boolean feedsTotal = portion.place() instanceof Portion.Place.Alone
                && select.aggregates()
                && select.groupBy().isEmpty();
        return Fragment.join(
                " ",
                List.of(
                        Fragment.copy(new Span(0, select.head().to())),
                        Fragment.join(", ", items).between(groupsBySorting() ? "SQL_BIG_RESULT " : "", ""),
                        Fragment.copy(new Span(select.source().from(), from.from())),
                        Fragment.join("", List.of(portion.from(table.sql(feedsTotal), splices), where)),
                        splices.copy(new Span(select.source().to(), tokens.count()))));
    }

    /**
     * There are about as many groups as partial ones. Sorting those costs a fraction of a temporary table that outgrows
     * memory, and for these keys gives the same groups.
     */
    private boolean groupsBySorting() {
        return portion.place() instanceof Portion.Place.Alone
                && !select.groupBy().isEmpty()
                && !select.distinct()
                && select.groupBy().stream()
                        .map(item -> terms.of(Objects.requireNonNull(meaning(item)), Term.UNSELECTED))
                        .allMatch(key ->
                                key.column() != null && ValueKind.of(key, terms).sortsAsItCompares(key));
    }

    /** A derived table's column is labelled as it was defined, and a table's as it was typed. */
    private Fragment item(SelectItem item) {
        Fragment sql = splices.copy(item.span());
        boolean relabels = item.alias() == null
                && (splices.touches(item.span()) || item.expression() instanceof Expression.Column);
        return relabels ? Fragment.join("", List.of(sql, out -> out.label(item))) : sql;
    }

    private boolean isUnknown(Expression node) {
        return node instanceof Expression.Column
                && analysis.columnAt(node.span().from()) == null;
    }

    private List<SourceColumn> columnsOf(Expression expression) {
        return expression
                .walk()
                .filter(Expression.Column.class::isInstance)
                .map(name -> analysis.columnAt(name.span().from()))
                .filter(Objects::nonNull)
                .toList();
    }
}
