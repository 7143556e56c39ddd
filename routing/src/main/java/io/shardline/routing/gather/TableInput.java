package io.shardline.routing.gather;

import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.stage.ResultTypes;
import io.shardline.routing.stage.StagedColumn;
import io.shardline.routing.stage.StagedTable;
import io.shardline.routing.stage.Staging;
import io.shardline.routing.stage.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One mention of a table. Its planner fills it in; after that it does not change. */
final class TableInput implements Input {
    private static final String COMPUTED = "_shardline_value_";

    private final LogicalTable table;
    private final From.Table syntax;
    private final String alias;
    private final @Nullable Source source;
    private final Sql locking;
    private final List<Filter> filters;
    private final List<ColumnSchema> columns = new ArrayList<>();
    private final List<Sql> items = new ArrayList<>();
    private final List<Integer> computed = new ArrayList<>();
    private final List<List<String>> indexes = new ArrayList<>();
    private List<List<String>> uniqueKeys = List.of();
    private boolean distinct;
    private boolean grouped;
    private Sql order = Sql.NONE;

    /**
     * @param alias its name in the evaluation
     * @param source null in a statement that is known only by its tokens
     * @param columns those that the statement may name
     * @param locking its locking clause after a space, or {@link Sql#NONE}
     */
    TableInput(
            LogicalTable table,
            From.Table syntax,
            String alias,
            @Nullable Source source,
            List<ColumnSchema> columns,
            List<Filter> filters,
            Sql locking) {
        this.table = table;
        this.syntax = syntax;
        this.alias = alias;
        this.source = source;
        this.filters = filters;
        this.locking = locking;
        for (ColumnSchema column : columns) {
            this.columns.add(column);
            items.add(Sql.name(column.name()).fetchedAs(ValueType.of(column)));
        }
    }

    LogicalTable table() {
        return table;
    }

    List<ColumnSchema> columns() {
        return columns;
    }

    TableSchema schema() {
        return Objects.requireNonNull(table.schema());
    }

    /** Fetches one more value, which is not staged, and returns its position. */
    int alsoFetch(Sql item) {
        items.add(item);
        return items.size() - 1;
    }

    int positionOf(ColumnSchema column) {
        int position = columns.indexOf(column);
        return position >= 0 ? position : alsoFetch(Sql.name(column.name()).fetchedAs(ValueType.of(column)));
    }

    /** Stages the value of an expression that only the real table can give, and returns how to name it. */
    String compute(Sql expression) {
        computed.add(alsoFetch(expression));
        return SqlText.quoteName(alias) + "." + COMPUTED + computed.size();
    }

    boolean computes() {
        return !computed.isEmpty();
    }

    void index(String column) {
        if (stages(column) && !indexes.contains(List.of(column))) {
            indexes.add(List.of(column));
        }
    }

    private boolean stages(String name) {
        return columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
    }

    private List<List<String>> stagedKeys() {
        return schema().uniqueKeys().stream()
                .filter(key -> key.stream().allMatch(this::stages))
                .toList();
    }

    void keepUniqueKeys() {
        uniqueKeys = stagedKeys();
    }

    /** Notes that a row that equals another in all staged columns does not matter. */
    void dropDuplicates() {
        distinct = stagedKeys().isEmpty() && columns.stream().allMatch(TableInput::isBrief);
        for (ColumnSchema column : distinct ? columns : List.<ColumnSchema>of()) {
            if (column.collation() != null) {
                alsoFetch(exactly(column));
            }
        }
    }

    /** Whether rows that agree on some columns may be many, and can be put together without loss. */
    static boolean canGroup(TableSchema schema, List<ColumnSchema> columns) {
        Set<String> names = columns.stream().map(ColumnSchema::name).collect(Collectors.toSet());
        return !columns.isEmpty()
                && columns.stream().allMatch(Keys::canPass)
                && schema.uniqueKeys().stream().noneMatch(names::containsAll);
    }

    /** Fetches one row for those that agree on all its columns, for which what it {@linkplain #compute computes} aggregates. */
    void group() {
        grouped = true;
    }

    private Sql groupBy() {
        List<Sql> keys = new ArrayList<>();
        for (ColumnSchema column : columns) {
            keys.add(Sql.name(column.name()));
            if (column.collation() != null) {
                keys.add(exactly(column));
            }
        }
        return Sql.text(" GROUP BY ").then(Sql.join(", ", keys));
    }

    /** Texts that are equal under their collation may yet be told apart. */
    private static Sql exactly(ColumnSchema text) {
        return Sql.text("CAST(").then(Sql.name(text.name())).then(" AS BINARY)");
    }

    private static boolean isBrief(ColumnSchema column) {
        return Keys.canPass(column) || column.dataType().equals("enum");
    }

    /** Notes that the result may show the order in which one server would scan the table. */
    void keepOrder() {
        List<List<String>> keys = schema().uniqueKeys();
        if (!keys.isEmpty() && schema().isPrimary(keys.get(0)) && !summarizes()) {
            order = Sql.text(" ORDER BY ")
                    .then(Sql.join(", ", keys.get(0).stream().map(Sql::name).toList()));
        }
    }

    /** Whether a table's filters, and lists of values for some more columns, leave few rows. */
    static boolean isPinned(LogicalTable table, List<Filter> filters, Set<String> more) {
        Set<String> listed = new HashSet<>(more);
        filters.forEach(filter -> filter.listed().forEach(column -> listed.add(column.name())));
        Placement placement = table.placement();
        return Objects.requireNonNull(table.schema()).uniqueKeys().stream().anyMatch(listed::containsAll)
                || (placement != null
                        && listed.contains(placement.columns().get(0).name()));
    }

    @Override
    public boolean isPinned(Set<String> listed) {
        return isPinned(table, filters, listed);
    }

    @Override
    public Span span() {
        return new Span(syntax.span().from(), syntax.end());
    }

    @Override
    public String name() {
        return syntax.exposedName();
    }

    @Override
    public List<Source> narrowable() {
        return Stream.ofNullable(source).toList();
    }

    @Override
    public Sql nameOf(SourceColumn column) {
        return Sql.name(column.name());
    }

    @Override
    public List<Filter> filters() {
        return filters;
    }

    @Override
    public boolean summarizes() {
        return grouped || distinct;
    }

    @Override
    public boolean takesLimit() {
        return true;
    }

    @Override
    public boolean locks() {
        return !locking.equals(Sql.NONE);
    }

    @Override
    public Sql query(Request request) {
        // DISTINCT could not be sorted by what it does not select.
        boolean sorted = !request.orderBy().equals(Sql.NONE);
        Sql list = items.isEmpty() ? Sql.text("1") : Sql.join(", ", items);
        return select(
                        Sql.text(distinct && !sorted && !locks() ? "DISTINCT " : "")
                                .then(list),
                        request.conditions())
                .then(grouped ? groupBy() : Sql.NONE)
                .then(sorted ? Sql.NONE : order)
                .then(request.tail())
                .then(locking);
    }

    /** Any items of the rows that pass its filters and some more conditions. */
    Sql select(Sql list, List<Sql> conditions) {
        List<Sql> all = Stream.concat(filters.stream().map(Filter::sql), conditions.stream())
                .toList();
        return Sql.text("SELECT ")
                .then(list)
                .then(" FROM ")
                .then(Sql.copy(span()))
                .then(Sql.conditions(" WHERE ", all));
    }

    @Override
    public List<Edit> replacement(@Nullable Fetched fetched, Staging staging, Execution execution) {
        return List.of(replacement(staging.reference(staged(fetched, execution)), execution));
    }

    Edit replacement(String reference, Execution execution) {
        return Edit.Text.of(
                span(),
                " " + reference + " AS " + SqlText.quoteName(alias) + " ",
                execution.tokens().dialect());
    }

    private StagedTable staged(@Nullable Fetched fetched, Execution execution) {
        List<StagedColumn> staged = new ArrayList<>();
        columns.forEach(column -> staged.add(new StagedColumn(
                column.name(),
                ValueType.of(column),
                new StagedColumn.Origin(
                        table.database(), table.name(), alias.equals(name()) ? null : name(), column.name()),
                column.invisible())));
        if (fetched == null) {
            return new StagedTable(staged, List.of(), uniqueKeys, List.of());
        }
        StoredRows rows = fetched.rows();
        if (computes()) {
            ResultTypes types = fetched.types(List.of(table), execution);
            for (int i = 0; i < computed.size(); i++) {
                staged.add(new StagedColumn(COMPUTED + (i + 1), types.of(computed.get(i)), null, true));
            }
            rows = fetched.project(
                    Stream.concat(IntStream.range(0, columns.size()).boxed(), computed.stream())
                            .toList());
        }
        return new StagedTable(staged, indexes, uniqueKeys, List.of(rows));
    }
}
