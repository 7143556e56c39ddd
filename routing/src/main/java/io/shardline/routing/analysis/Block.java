package io.shardline.routing.analysis;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT block with its names resolved, and its place in the statement. Filled in as the statement is bound. */
public final class Block {
    /**
     * A column of the result.
     *
     * @param name null where the server makes one from the text
     * @param expression null for a column of {@code *}
     * @param column the column that it shows, if it is nothing more
     */
    public record Output(
            @Nullable String name,
            @Nullable Expression expression,
            @Nullable SourceColumn column) {}

    /** See {@link #reader}. */
    public record Reader(Source source, Map<SourceColumn, SourceColumn> inputs) {}

    private final Query.Select select;
    private final boolean aggregates;
    private final boolean values;
    private final @Nullable Block enclosing;
    private final List<Source> consumers = new ArrayList<>();
    private final List<Source> unions = new ArrayList<>();
    private final List<Condition> comparisons = new ArrayList<>();
    private Scope scope = Scope.UNKNOWN;
    private @Nullable List<Output> outputs;
    private Set<SourceColumn> grouped = Set.of();
    private List<Set<SourceColumn>> partitions = List.of();

    /** @param enclosing for a subquery, the block for whose rows alone its value matters */
    Block(Query.Select select, boolean values, @Nullable Block enclosing) {
        this.values = values;
        this.select = select;
        this.aggregates = select.aggregates();
        this.enclosing = enclosing;
    }

    /** Gives the block its tables, with WHERE applied. */
    void complete(Scope itemScope) {
        scope = itemScope;
        outputs = listOutputs();
        grouped = groupColumns();
        partitions = select.outputExpressions()
                .flatMap(Expression::walk)
                .filter(Expression.Window.class::isInstance)
                .map(window -> plainColumns(((Expression.Window) window).partitionBy()))
                .distinct()
                .toList();
    }

    private @Nullable List<Output> listOutputs() {
        List<Output> all = new ArrayList<>();
        for (SelectItem item : select.items()) {
            if (item.expression() instanceof Expression.Star star) {
                List<SourceColumn> columns =
                        scope.columnsOf(star.database(), star.table()).star();
                if (columns == null) {
                    return null;
                }
                columns.forEach(column -> all.add(new Output(column.name(), null, column)));
            } else if (item.expression() instanceof Expression.Column column) {
                all.add(new Output(item.alias() != null ? item.alias() : column.name(), column, scope.own(column)));
            } else {
                all.add(new Output(item.alias(), item.expression(), null));
            }
        }
        return all;
    }

    private Set<SourceColumn> groupColumns() {
        Set<SourceColumn> columns = new HashSet<>();
        List<Output> known = outputs == null ? List.of() : outputs;
        for (OrderItem item : select.groupBy()) {
            SourceColumn column = null;
            if (item.ordinal() >= 1 && item.ordinal() <= known.size()) {
                column = known.get(item.ordinal() - 1).column();
            } else if (item.expression() instanceof Expression.Column name) {
                // In GROUP BY, a column wins over an alias.
                column = scope.mayHave(name) || name.table() != null ? scope.own(name) : aliased(known, name.name());
            }
            if (column != null) {
                columns.add(column);
            }
        }
        return columns;
    }

    private static @Nullable SourceColumn aliased(List<Output> outputs, String alias) {
        List<Output> named = outputs.stream()
                .filter(output -> alias.equalsIgnoreCase(output.name()))
                .toList();
        return named.size() == 1 ? named.get(0).column() : null;
    }

    public Query.Select select() {
        return select;
    }

    /** The calls that it evaluates for each row, outside its subqueries and ON clauses. */
    List<Expression.Call> calls() {
        return Stream.concat(select.outputExpressions(), Stream.ofNullable(select.where()))
                .flatMap(Expression::walk)
                .filter(Expression.Call.class::isInstance)
                .map(Expression.Call.class::cast)
                .toList();
    }

    /** Whether it is VALUES, whose rows are all in its one item. */
    boolean isValues() {
        return values;
    }

    public boolean aggregates() {
        return aggregates;
    }

    /** Whether it gives a row even if none passes its WHERE, or rows whose columns are not those of any such row. */
    public boolean inventsRows() {
        return select.rollup() || (aggregates && select.groupBy().isEmpty());
    }

    public boolean hasWindows() {
        return !partitions.isEmpty();
    }

    /** The plain columns of its GROUP BY. */
    public Set<SourceColumn> grouped() {
        return grouped;
    }

    public List<Source> sources() {
        return relation().sources();
    }

    /** Whether it lies in a subquery, and so may name the columns of a query around it. */
    public boolean hasOuterScope() {
        return scope.outer() != null;
    }

    /** The columns that a star stands for; null if they are not known. */
    public @Nullable List<SourceColumn> expand(Expression.Star star) {
        return scope.columnsOf(star.database(), star.table()).star();
    }

    /** The column that an item of its ORDER BY is, if it is nothing more. */
    public @Nullable SourceColumn sortedColumn(OrderItem item) {
        List<Output> known = outputs == null ? List.of() : outputs;
        if (item.isOrdinal()) {
            return item.ordinal() >= 1 && item.ordinal() <= known.size()
                    ? known.get(item.ordinal() - 1).column()
                    : null;
        }
        if (!(item.expression() instanceof Expression.Column name) || outputs == null) {
            return null;
        }
        boolean selected = name.table() == null
                && known.stream().anyMatch(output -> name.name().equalsIgnoreCase(output.name()));
        return selected ? aliased(known, name.name()) : scope.own(name);
    }

    Scope scope() {
        return scope;
    }

    Relation relation() {
        return scope.relation();
    }

    @Nullable
    Block enclosing() {
        return enclosing;
    }

    /** Null if a {@code *} stands for columns that are not known. */
    public @Nullable List<Output> outputs() {
        return outputs;
    }

    /** The column whose value, in the rows behind a result row, an output always has. */
    public @Nullable SourceColumn copied(Output output) {
        SourceColumn column = output.column();
        return column == null || select.rollup() || (aggregates && !grouped.contains(column)) ? null : column;
    }

    void consumedBy(Source source) {
        consumers.add(source);
    }

    /** The derived table that this block is, unless several read it. */
    @Nullable
    Source consumer() {
        return consumers.size() == 1 ? consumers.get(0) : null;
    }

    void unitedIn(Source source) {
        unions.add(source);
    }

    /**
     * The derived table that this block is, or is a branch of, with those of its columns by which the block's input can
     * be filtered, each with the input's column. Null unless exactly one table reads the block.
     */
    public @Nullable Reader reader() {
        Source source = unions.size() == 1 ? unions.get(0) : consumer();
        if (source == null) {
            return null;
        }
        Map<SourceColumn, SourceColumn> inputs = new HashMap<>();
        List<SourceColumn> all = source.columns().all();
        boolean aligned = outputs != null && outputs.size() == all.size();
        for (int i = 0; i < all.size(); i++) {
            SourceColumn column = all.get(i);
            boolean united = !unions.isEmpty() && column.comparedAs() != null;
            SourceColumn input = united && aligned && outputs != null ? copied(outputs.get(i)) : column.origin();
            if (input != null && filtersBy(input)) {
                inputs.put(column, input);
            }
        }
        return new Reader(source, inputs);
    }

    /** The type that a UNION leaves a column, because all branches copy columns of that type; otherwise null. */
    public static @Nullable ColumnSchema commonType(List<Block> branches, int position) {
        SourceColumn first = null;
        for (Block branch : branches) {
            List<Output> known = branch.outputs;
            SourceColumn column = known == null || position >= known.size()
                    ? null
                    : known.get(position).column();
            first = first == null ? column : first;
            if (column == null || first == null || !column.unitesWith(first)) {
                return null;
            }
        }
        return first == null ? null : first.comparedAs();
    }

    /**
     * Notes that the block is the right side of IN, so only its rows that equal the left side matter. For NOT IN, a
     * NULL on either side would matter as well.
     */
    void comparedWith(List<@Nullable SourceColumn> operands, boolean negated) {
        List<Output> known = outputs;
        for (int i = 0; known != null && known.size() == operands.size() && i < known.size(); i++) {
            SourceColumn left = operands.get(i);
            SourceColumn right = copied(known.get(i));
            if (left != null
                    && right != null
                    && filtersBy(right)
                    && (!negated || (left.neverNull() && right.neverNull()))) {
                comparisons.add(new Condition.Equal(left, right));
            }
        }
    }

    List<Condition> comparisons() {
        return comparisons;
    }

    /** Whether filtering the result by a {@linkplain #copied copied} column is the same as filtering the input. */
    boolean filtersBy(SourceColumn column) {
        return select.limit() == null && windowsAllPartition(columns -> columns.contains(column));
    }

    /**
     * Whether the block's result is the sum of its results on parts of its input.
     *
     * @param confines tells whether rows that are equal on some columns are always in the same part
     */
    boolean decomposes(Predicate<Set<SourceColumn>> confines) {
        return select.limit() == null
                && !select.rollup()
                && (!aggregates || select.isPartial() || confines.test(grouped))
                && (!select.distinct() || confines.test(copiedColumns()))
                && windowsAllPartition(confines);
    }

    private Set<SourceColumn> copiedColumns() {
        Set<SourceColumn> columns = new HashSet<>();
        for (Output output : outputs == null ? List.<Output>of() : outputs) {
            SourceColumn column = copied(output);
            if (column != null) {
                columns.add(column);
            }
        }
        return columns;
    }

    /** The columns that its conditions leave one value. */
    Set<SourceColumn> heldToOneValue(Tokens tokens) {
        Set<SourceColumn> columns = new HashSet<>();
        for (Condition condition : relation().guaranteed()) {
            if (condition instanceof Condition.Compared compared && compared.leavesOneValue(tokens)) {
                columns.add(compared.column());
            }
        }
        return columns;
    }

    /** Whether the partition columns of every window function pass a test. */
    boolean windowsAllPartition(Predicate<Set<SourceColumn>> test) {
        return partitions.stream().allMatch(test);
    }

    /** The columns among expressions in which an alias would win over a column. */
    Set<SourceColumn> plainColumns(List<Expression> expressions) {
        Set<SourceColumn> columns = new HashSet<>();
        for (Expression expression : expressions) {
            SourceColumn column =
                    expression instanceof Expression.Column name && !scope.isAlias(name) ? scope.own(name) : null;
            if (column != null && (!aggregates || grouped.contains(column))) {
                columns.add(column);
            }
        }
        return columns;
    }
}
