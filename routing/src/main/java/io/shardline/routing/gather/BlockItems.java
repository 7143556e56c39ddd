package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits the select list of a block into values that the shards give and what is left to compute from them. A staged
 * column holds less than an expression does: not the digits that a division keeps beyond its scale, nor how readily a
 * text yields to another's collation. So such an expression is left to the evaluation, over its aggregates and columns.
 */
final class BlockItems {
    /**
     * One staged column.
     *
     * @param position in the fetched rows
     * @param type null if only the result can tell it
     */
    record Value(int position, @Nullable ValueType type) {}

    /** Tokens of the select list, and what stands in their place. */
    record Rewrite(Span span, String sql) {}

    private static final Set<String> NUMERIC = Functions.words("""
            AVG BIT_AND BIT_OR BIT_XOR COUNT STD STDDEV STDDEV_POP STDDEV_SAMP SUM VAR_POP VAR_SAMP VARIANCE
            ABS CEIL CEILING DATEDIFF DAY FLOOR HOUR LENGTH MONTH QUARTER TIMESTAMPDIFF WEEK YEAR""");

    private static final Set<String> INEXACT =
            Functions.words("/ AVG STD STDDEV STDDEV_POP STDDEV_SAMP VAR_POP VAR_SAMP VARIANCE");

    /** Types whose values a result's metadata does not describe in full. */
    private static final Set<String> ELUSIVE = Functions.words("timestamp json enum set bit");

    private final Subject subject;
    private final Tokens tokens;
    private final Block block;
    final boolean materialized;

    final List<Value> values = new ArrayList<>();
    final List<Sql> extraItems = new ArrayList<>();
    final List<Rewrite> rewrites = new ArrayList<>();

    /** For each of the block's outputs that is one staged column, that column's number. */
    final Map<Integer, Integer> valueOfOutput = new HashMap<>();

    private final int outputCount;

    private BlockItems(Subject subject, Block block, int outputCount, boolean materialized) {
        this.subject = subject;
        this.tokens = subject.tokens;
        this.block = block;
        this.outputCount = outputCount;
        this.materialized = materialized;
    }

    /**
     * Null if some item cannot be carried exactly.
     *
     * @param materialized whether one server would keep the block's result in a table too
     */
    static @Nullable BlockItems of(Subject subject, Block block, boolean materialized) {
        List<Block.Output> outputs = block.outputs();
        if (outputs == null) {
            return null;
        }
        BlockItems items = new BlockItems(subject, block, outputs.size(), materialized);
        int position = 0;
        for (SelectItem item : block.select().items()) {
            if (item.expression() instanceof Expression.Star star) {
                List<SourceColumn> columns = Objects.requireNonNull(block.expand(star));
                if (columns.isEmpty() || !items.star(item, columns, position)) {
                    return null;
                }
                position += columns.size();
            } else if (!items.item(item, position++)) {
                return null;
            }
        }
        return items;
    }

    static String nameOf(int value) {
        return "c" + value;
    }

    /** Whether an expression's value may have more digits than its type shows. */
    static boolean isInexact(Subject subject, Span span) {
        return subject.has(span, i -> INEXACT.contains(Syntax.keyword(subject.tokens, i)))
                || subject.columnsIn(span).stream().map(subject::column).anyMatch(column -> isInexact(subject, column));
    }

    static boolean isInexact(Subject subject, @Nullable SourceColumn column) {
        ColumnSchema type = column == null ? null : column.comparedAs();
        if (type != null) {
            return type.columnType().matches("(float|double)\\(.*");
        }
        // A derived table that the server merges into its reader passes such digits on.
        Block definition = column == null ? null : column.source().definition();
        return definition != null
                && !BlockInput.reduces(definition)
                && subject.has(subject.all(), i -> INEXACT.contains(Syntax.keyword(subject.tokens, i)));
    }

    private static Stream<ColumnSchema> types(Subject subject, Span span) {
        return subject.columnsIn(span).stream()
                .flatMap(name -> Stream.ofNullable(subject.column(name)))
                .flatMap(column -> Stream.ofNullable(column.comparedAs()));
    }

    static boolean isNumber(Expression expression) {
        return expression instanceof Expression.Binary binary
                ? binary.children().stream().noneMatch(Expression.Opaque.class::isInstance)
                : expression instanceof Expression.Negation
                        || (expression instanceof Expression.Aggregate aggregate && NUMERIC.contains(aggregate.name()))
                        || (expression instanceof Expression.Call call && NUMERIC.contains(call.name()));
    }

    /** Adds an item to the fetch, and returns its position. */
    int alsoFetch(Sql item) {
        extraItems.add(item.then(" AS _shardline_value_" + (extraItems.size() + 1)));
        return outputCount + extraItems.size() - 1;
    }

    private boolean star(SelectItem item, List<SourceColumn> columns, int first) {
        List<String> shown = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            SourceColumn column = columns.get(i);
            String staged =
                    column(column, Sql.name(column.qualifier()).then(".").then(Sql.name(column.name())), first + i);
            if (staged == null) {
                return false;
            }
            shown.add(staged + " AS " + SqlText.quoteName(column.name()));
        }
        return rewrites.add(new Rewrite(item.span(), String.join(", ", shown)));
    }

    private boolean item(SelectItem item, int position) {
        Expression expression = item.expression();
        if (expression instanceof Expression.Column name) {
            SourceColumn column = subject.column(name);
            String staged = column == null ? null : column(column, Sql.copy(name.span()), position);
            String label = item.alias() == null ? " AS " + SqlText.quoteName(name.name()) : "";
            return staged != null
                    && rewrites.add(new Rewrite(item.alias() == null ? item.span() : name.span(), staged + label));
        }
        SourceColumn extreme = extremeOf(expression);
        if (extreme != null) {
            return rewrite(expression, column(extreme, Sql.copy(expression.span()), position));
        }
        boolean constant = Subject.isPerRow(expression)
                && subject.columnsIn(expression.span()).isEmpty();
        if (constant && subject.isPure(expression.span()) && !block.select().rollup()) {
            return true;
        }
        boolean inexact = isInexact(subject, expression.span());
        if (block.select().isPartial() || (travels(expression) && (materialized || !inexact))) {
            return rewrite(expression, value(position, null));
        }
        return !(materialized && inexact)
                && !block.select().distinct()
                && !block.select().rollup()
                && subject.isPure(expression.span())
                && parts(expression);
    }

    private boolean rewrite(Expression expression, @Nullable String sql) {
        return sql != null && rewrites.add(new Rewrite(expression.span(), sql));
    }

    /** The column of which an expression is the MIN or MAX, if that has the column's type. */
    private @Nullable SourceColumn extremeOf(Expression expression) {
        SourceColumn column = expression instanceof Expression.Aggregate aggregate
                        && (aggregate.name().equals("MIN") || aggregate.name().equals("MAX"))
                        && aggregate.arguments().size() == 1
                ? subject.column(aggregate.arguments().get(0))
                : null;
        ColumnSchema type = column == null ? null : column.schema();
        return type != null && (Keys.canPass(type) || type.dataType().matches("timestamp|float|double|time"))
                ? column
                : null;
    }

    /** Whether a column made from the expression's metadata holds all there is to it but hidden digits. */
    private boolean travels(Expression expression) {
        Span span = expression.span();
        boolean mayBeTruth = expression instanceof Expression.Binary binary
                ? binary.operator().isComparison()
                : !(expression instanceof Expression.Aggregate || expression instanceof Expression.Negation);
        // Outside a table, a comparison is true or false to the JSON functions, and not 1 or 0.
        if (mayBeTruth
                && !materialized
                && subject.has(subject.all(), i -> tokens.word(i).startsWith("JSON_"))) {
            return false;
        }
        return isNumber(expression)
                || (!subject.has(span, this::keepsMoreThanText)
                        && expression.walk().noneMatch(Expression.Subquery.class::isInstance)
                        && subject.columnsIn(span).stream().allMatch(this::isDescribed)
                        && meetsOneCollation());
    }

    private boolean isDescribed(Expression.Column name) {
        SourceColumn column = subject.column(name);
        ColumnSchema type = column == null ? null : column.comparedAs();
        return type != null ? !ELUSIVE.contains(type.dataType()) : column != null && isPlainlyComputed(column);
    }

    /** For a column that a derived table in the block computes. */
    private boolean isPlainlyComputed(SourceColumn column) {
        From syntax = column.source().syntax();
        Span span = syntax instanceof From.Derived derived
                ? derived.span()
                : syntax instanceof From.Table read ? subject.commonTable(read).span() : subject.all();
        return subject.commonReadsIn(span).isEmpty()
                && !subject.has(span, this::keepsMoreThanText)
                && !isInexact(subject, column)
                && subject.usesIn(span).stream()
                        .flatMap(use -> use.schema().columns().stream())
                        .noneMatch(type -> type.dataType().matches("timestamp|json|bit"));
    }

    private boolean keepsMoreThanText(int token) {
        String word = Syntax.keyword(tokens, token);
        return word.equals("COLLATE") || word.startsWith("JSON_") || word.startsWith("->") || word.startsWith("ST_");
    }

    /** A computed text may yield to any other collation, which a column does not. That shows only if there is one. */
    private boolean meetsOneCollation() {
        String collation = subject.context.connectionCollation();
        Span span = block.select().span();
        return Stream.of(new Span(0, span.from()), new Span(span.to(), tokens.count()))
                .flatMap(outside -> types(subject, outside))
                .allMatch(type -> type.collation() == null || type.collation().equals(collation));
    }

    /** Stages the aggregates and columns in an expression. */
    private boolean parts(Expression expression) {
        if (expression instanceof Expression.Aggregate aggregate) {
            return rewrite(aggregate, aggregate(aggregate));
        }
        if (expression instanceof Expression.Column name) {
            SourceColumn column = subject.column(name);
            return column != null
                    && (!block.aggregates() || block.grouped().contains(column))
                    && rewrite(name, column(column, Sql.copy(name.span()), -1));
        }
        return !(expression instanceof Expression.Subquery || expression instanceof Expression.Window)
                && !(expression instanceof Expression.Call call
                        && (call.name().equals("MATCH") || call.name().equals("DEFAULT")))
                && expression.children().stream().allMatch(this::parts);
    }

    private @Nullable String aggregate(Expression.Aggregate aggregate) {
        Span span = aggregate.span();
        SourceColumn extreme = extremeOf(aggregate);
        if (extreme != null) {
            return column(extreme, Sql.copy(span), -1);
        }
        Span arguments = new Span(span.from() + 1, span.to());
        if (isInexact(subject, arguments) && !aggregate.name().equals("COUNT")) {
            return null;
        }
        if (aggregate.name().equals("AVG")) {
            if (subject.has(subject.all(), i -> Syntax.TO_INTEGER.contains(Syntax.keyword(tokens, i)))) {
                return null;
            }
            // The division gives the same hidden digits as AVG does.
            return "(" + value(alsoFetch(Sql.text("SUM").then(Sql.copy(arguments))), null) + " / "
                    + value(alsoFetch(Sql.text("COUNT").then(Sql.copy(arguments))), null) + ")";
        }
        return isNumber(aggregate) && !INEXACT.contains(aggregate.name())
                ? value(alsoFetch(Sql.copy(span)), null)
                : null;
    }

    /**
     * Stages a column, or its MIN or MAX.
     *
     * @param position where the block selects it already, or -1
     */
    private @Nullable String column(SourceColumn column, Sql sql, int position) {
        ColumnSchema schema = column.schema();
        if (schema == null) {
            boolean known = column.comparedAs() != null || (isPlainlyComputed(column) && meetsOneCollation());
            return known || block.select().isPartial() ? value(position >= 0 ? position : alsoFetch(sql), null) : null;
        }
        ValueType own = ValueType.of(schema);
        ValueType type = column.nullExtended() || block.inventsRows() ? own.orNull() : own;
        if (position >= 0 && type.fetch("").isEmpty()) {
            return value(position, type);
        }
        if (block.select().rollup()) {
            return null;
        }
        if (position >= 0) {
            valueOfOutput.put(position, values.size());
        }
        return value(alsoFetch(sql.fetchedAs(type)), type);
    }

    private String value(int position, @Nullable ValueType type) {
        if (position < outputCount) {
            valueOfOutput.put(position, values.size());
        }
        values.add(new Value(position, type));
        return nameOf(values.size() - 1);
    }
}
