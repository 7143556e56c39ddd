package io.shardline.routing.gather;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Facts;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Nulls;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Links} between inputs, and indexes the columns by which they are joined. */
final class LinkPlanner {
    /** Where an input's rows have a column. */
    private record Supply(Input input, IntSupplier position) {}

    /**
     * Something that a column equals, computed from one source, whose type only its result tells.
     *
     * @param column null unless it is nothing more than a column
     */
    private record Value(Source source, Sql sql, @Nullable SourceColumn column) {
        static Value of(SourceColumn column) {
            return new Value(column.source(), Sql.name(column.name()), column);
        }
    }

    private final Subject subject;
    private final List<Input> inputs;
    private final IntPredicate live;
    private final Map<Source, TableInput> tables = new HashMap<>();
    private final Map<SourceColumn, Supply> supplies = new HashMap<>();
    private final Map<SourceColumn, Runnable> indexing = new HashMap<>();

    /** @param live tells the tokens that the evaluation reads */
    LinkPlanner(Subject subject, List<Input> inputs, IntPredicate live) {
        this.live = live;
        this.subject = subject;
        this.inputs = inputs;
        for (Input input : inputs) {
            if (input instanceof TableInput table) {
                addSupplies(table, table.narrowable().get(0));
            } else if (input instanceof BlockInput block) {
                addSupplies(block);
            }
        }
    }

    private void addSupplies(TableInput table, Source source) {
        tables.put(source, table);
        for (SourceColumn column : Objects.requireNonNull(source.allColumns())) {
            ColumnSchema schema = Objects.requireNonNull(column.schema());
            if (!table.summarizes() || table.columns().contains(schema)) {
                supplies.put(column, new Supply(table, () -> table.positionOf(schema)));
            }
            indexing.put(column, () -> table.index(column.name()));
        }
    }

    private void addSupplies(BlockInput input) {
        Block block = input.block();
        List<Block.Output> outputs = Objects.requireNonNull(block.outputs());
        List<List<SourceColumn>> readers = subject.analysis.blocks().stream()
                .flatMap(each -> each.sources().stream())
                .filter(source -> block.equals(source.definition()))
                .flatMap(source -> Stream.ofNullable(source.allColumns()))
                .toList();
        for (int i = 0; i < outputs.size(); i++) {
            int output = i;
            if (input.positionOf(output) >= 0) {
                Stream.concat(
                                Stream.ofNullable(block.copied(outputs.get(i))),
                                readers.stream().map(columns -> columns.get(output)))
                        .forEach(column -> {
                            supplies.put(column, new Supply(input, () -> output));
                            indexing.put(column, () -> input.index(output));
                        });
            }
        }
    }

    Links linksOf(Input input) {
        Set<KeyPath> paths = new LinkedHashSet<>();
        List<Partner> partners = new ArrayList<>();
        for (Source source : input.narrowable()) {
            Facts facts = subject.factsAbout(source);
            Multimap<SourceColumn, Value> equated = equated(facts);
            Map<SourceColumn, List<SourceColumn>> classes = new LinkedHashMap<>();
            for (SourceColumn column : Objects.requireNonNullElse(source.allColumns(), List.<SourceColumn>of())) {
                List<SourceColumn> equal = List.copyOf(facts.equalTo(column));
                classes.put(column, equal);
                List<Value> values = equal.stream()
                        .flatMap(each -> Stream.concat(
                                equated.get(each).stream(),
                                facts.equalOnceConverted(each).stream()
                                        .filter(other -> !BlockItems.isInexact(subject, other))
                                        .map(Value::of)))
                        .toList();
                if (!values.isEmpty()
                        || equal.stream().filter(each -> each.origin() == null).count() > 1) {
                    equal.forEach(each -> indexing.getOrDefault(each, () -> {}).run());
                }
                ColumnSchema type = column.comparedAs();
                if (type != null && Keys.canPass(type) && subject.mayFilter()) {
                    addPaths(input, column, equal, values, paths);
                }
            }
            if (input instanceof TableInput table
                    && subject.mayFilter()
                    && !subject.analysis.traits().locking()) {
                partners.addAll(partners(table, source, classes));
            }
        }
        return new Links(List.copyOf(paths), partners);
    }

    /** For each column, the expressions that it equals. */
    private Multimap<SourceColumn, Value> equated(Facts facts) {
        Multimap<SourceColumn, Value> equated = LinkedHashMultimap.create();
        for (Expression clause : facts.clauses()) {
            for (Expression conjunct : clause.conjuncts()) {
                if (conjunct instanceof Expression.Binary binary && binary.operator() == Operator.EQUAL) {
                    equate(binary.left(), binary.right(), equated);
                    equate(binary.right(), binary.left(), equated);
                }
            }
        }
        return equated;
    }

    private void equate(Expression side, Expression other, Multimap<SourceColumn, Value> equated) {
        SourceColumn column = subject.column(side);
        if (column == null
                || other instanceof Expression.Column
                || subject.columnsIn(other.span()).isEmpty()) {
            return;
        }
        indexing.getOrDefault(column, () -> {}).run();
        Span span = other.span();
        Source source = subject.onlySourceOf(other);
        if (source != null
                && Nulls.propagates(other, subject.tokens)
                && !BlockItems.isInexact(subject, span)
                && !subject.has(
                        span, i -> subject.tokens.is(i, "AGAINST") || SessionReference.at(subject.tokens, i) != null)) {
            equated.put(column, new Value(source, Sql.copy(span), null));
        }
    }

    private void addPaths(
            Input input, SourceColumn column, List<SourceColumn> equal, List<Value> values, Set<KeyPath> paths) {
        int before = paths.size();
        for (SourceColumn other : equal) {
            Supply supply = supplies.get(other);
            // A column of a common table is no key for itself: that would drop the rows where it is NULL.
            if (supply != null
                    && !supply.input().equals(input)
                    && !(input instanceof BlockInput block && block.takesAlong(supply.input()))) {
                paths.add(new KeyPath(column, supply.input(), supply.position().getAsInt(), true));
            }
        }
        values.forEach(value -> addComputed(input, column, value, paths));
        // An input's own keys cost nothing; those of a derivation cost an evaluation.
        for (SourceColumn other : paths.size() == before ? equal : List.<SourceColumn>of()) {
            Sql name = Sql.name(other.name());
            Derivation derivation = other.origin() != null && equal.contains(other.origin())
                    ? null
                    : derivation(input, other.source(), List.of(name));
            if (derivation != null) {
                paths.add(new KeyPath(column, derivation, 0, true));
            }
        }
    }

    private void addComputed(Input input, SourceColumn column, Value value, Set<KeyPath> paths) {
        boolean text = Objects.requireNonNull(column.comparedAs()).collation() != null;
        SourceColumn other = value.column();
        Source source = value.source();
        Sql sql = value.sql();
        List<Sql> items = text ? List.of(sql, Sql.text("COLLATION").then(sql.inParentheses())) : List.of(sql);
        Supply supply = other == null || text ? null : supplies.get(other);
        TableInput table = tables.get(source);
        if (supply != null) {
            if (!supply.input().equals(input) && isFetchedAsItIs(Objects.requireNonNull(other))) {
                paths.add(new KeyPath(column, supply.input(), supply.position().getAsInt(), false));
            }
        } else if (table != null) {
            if (!table.equals(input) && !table.summarizes()) {
                paths.add(new KeyPath(
                        column,
                        table,
                        items.stream().map(table::alsoFetch).toList().get(0),
                        false));
            }
        } else {
            Derivation derivation = derivation(input, source, items);
            if (derivation != null) {
                paths.add(new KeyPath(column, derivation, 0, false));
            }
        }
    }

    private static boolean isFetchedAsItIs(SourceColumn column) {
        ColumnSchema type = column.schema();
        return type == null || Keys.canPass(type);
    }

    /** Null unless the source is a derived or common table that gives the same rows each time it is evaluated. */
    private @Nullable Derivation derivation(Input target, Source source, List<Sql> items) {
        Span span = standalone(source);
        Excerpt excerpt = span == null ? null : Excerpt.of(span, subject);
        if (excerpt == null || !excerpt.spans().stream().allMatch(this::isRepeatable)) {
            return null;
        }
        List<Input> needs = inputs.stream()
                .filter(input -> excerpt.spans().stream().anyMatch(each -> each.contains(input.span())))
                .toList();

        return !live.test(excerpt.span().from()) || (needs.contains(target) && !isStep(target, source))
                ? null
                : new Derivation(source.name(), items, excerpt, needs);
    }

    /** Its tokens in the FROM clause, unless it is a real table or names the columns of others. */
    private @Nullable Span standalone(Source source) {
        if (source.syntax() instanceof From.TableFunction function) {
            Span call = function.call().span();
            int end = call.to() + (subject.tokens.is(call.to(), "AS") ? 2 : 1);
            return subject.columnsIn(call).isEmpty() ? new Span(call.from(), end) : null;
        }
        if (source.syntax() instanceof From.Derived derived) {
            return derived.lateral() ? null : derived.span();
        }
        return source.syntax() instanceof From.Table read && source.use() == null
                ? new Span(read.span().from(), read.end())
                : null;
    }

    private boolean isRepeatable(Span span) {
        return subject.isPure(span)
                && !subject.has(
                        span,
                        i -> (subject.tokens.is(i, "LIMIT")
                                        || subject.tokens.is(i, "FETCH")
                                        || subject.tokens.is(i, "OVER")
                                        || subject.tokens.is(i, "/")
                                        || subject.tokens.is(i, "AVG"))
                                && inputs.stream()
                                        .noneMatch(input -> input.span().contains(i)));
    }

    /**
     * Whether a table is joined to the recursive table that it helps to make, in such a way that more of its rows give
     * only more rows. A recursion over a part of it is then a part of the whole recursion.
     */
    private boolean isStep(Input target, Source recursive) {
        Block block = recursive.block();
        return target instanceof TableInput table
                && !table.computes()
                && !table.locks()
                && recursive.syntax() instanceof From.Table read
                && subject.commonTable(read).span().contains(read.span())
                && block.sources().containsAll(target.narrowable())
                && block.sources().stream().noneMatch(Source::nullExtended)
                && !BlockInput.reduces(block)
                && !subject.hasWord(subject.commonTable(read).span(), "EXCEPT");
    }

    private List<Partner> partners(TableInput input, Source source, Map<SourceColumn, List<SourceColumn>> classes) {
        Map<TableInput, Map<String, String>> pairs = new LinkedHashMap<>();
        classes.forEach((column, equal) -> equal.forEach(other -> {
            TableInput table = tables.get(other.source());
            if (table != null && !table.equals(input)) {
                pairs.computeIfAbsent(table, key -> new LinkedHashMap<>()).putIfAbsent(column.name(), other.name());
            }
        }));
        List<Partner> partners = new ArrayList<>();
        TableUse use = Objects.requireNonNull(source.use());
        pairs.forEach((table, columns) -> {
            boolean searches = table.filters().stream().anyMatch(filter -> subject.hasWord(filter.origin(), "AGAINST"));
            if (!searches
                    && liesBeside(
                            Objects.requireNonNull(table.narrowable().get(0).use()), use, columns)) {
                partners.add(new Partner(table, List.copyOf(columns.keySet()), List.copyOf(columns.values())));
            }
        });
        return partners;
    }

    private static boolean liesBeside(TableUse partner, TableUse use, Map<String, String> equal) {
        if (!partner.table().database().equals(use.table().database())
                || !use.table().isSharded()) {
            return false;
        }
        if (!partner.table().isSharded()) {
            return partner.table().isBroadcast();
        }
        List<SourceColumn> keys = use.keyColumns();
        return partner.placement().colocatedWith(use.placement())
                && IntStream.range(0, keys.size())
                        .allMatch(i -> partner.keyColumns()
                                .get(i)
                                .name()
                                .equals(equal.get(keys.get(i).name())));
    }
}
