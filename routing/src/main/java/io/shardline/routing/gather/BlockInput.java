package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.stage.Staging;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT that is fetched as a query of its own, so that the shards apply its grouping, DISTINCT and LIMIT. Its planner
 * fills it in; after that it does not change.
 */
final class BlockInput implements Input {
    private final Block block;
    private final Query.Select select;
    private final Excerpt excerpt;
    private final BlockItems items;
    private final List<LogicalTable> tables;
    private final List<Filter> filters = new ArrayList<>();
    private final StagedBlock staged;
    private final int where;
    private final String name;
    private final boolean pinned;
    private final boolean inParts;
    private boolean distinct;
    private @Nullable Cut cut;

    private BlockInput(Subject subject, Block block, Excerpt excerpt, BlockItems items, List<LogicalTable> tables) {
        Tokens tokens = subject.tokens;
        this.block = block;
        this.select = block.select();
        this.excerpt = excerpt;
        this.items = items;
        this.tables = tables;
        this.staged = new StagedBlock(subject, block, items);
        this.where = Syntax.find(
                tokens, select.source(), i -> Syntax.keyword(tokens, i).equals("WHERE"));
        this.pinned = subject.usesIn(select.span()).stream()
                .anyMatch(use -> use.table().isSharded()
                        && TableInput.isPinned(
                                use.table(),
                                Filters.of(subject, use.source(), subject.factsAbout(use.source()), this::nameOf),
                                Set.of()));
        Query.Select outermost = subject.analysis.query().first();
        // Otherwise the statement is the one that this would make.
        this.inParts = select.isPartial() && (outermost.aggregates() || outermost.distinct());
        this.name = "the subquery on " + tables.get(0).name();
    }

    /**
     * Null if the block cannot be fetched by itself, or reads no table.
     *
     * @param materialized whether it is a derived or common table that one server would keep in a table too
     */
    static @Nullable BlockInput of(Subject subject, Block block, boolean materialized) {
        Span span = block.select().span();
        boolean once = materialized && !block.hasOuterScope();
        Excerpt excerpt = Excerpt.of(span, subject);
        if (excerpt == null
                || block.select().from() == null
                || subject.hasWord(span, "INTO", "SQL_CALC_FOUND_ROWS")
                || !(subject.isPure(span) || (once && isIndependent(subject, span)))
                || !excerpt.commonTables().stream().allMatch(table -> canTakeAlong(subject, table, block))) {
            return null;
        }
        List<LogicalTable> tables = excerpt.spans().stream()
                .flatMap(each -> subject.usesIn(each).stream())
                .map(TableUse::table)
                .distinct()
                .toList();
        BlockItems items = tables.isEmpty() ? null : BlockItems.of(subject, block, materialized);
        return items == null ? null : new BlockInput(subject, block, excerpt, items, tables);
    }

    private static boolean isIndependent(Subject subject, Span span) {
        return !subject.hasState(span) && !subject.has(span, i -> subject.tokens.kind(i) == TokenKind.USER_VARIABLE);
    }

    /** A common table that others read too would be computed twice, and with LIMIT perhaps from other rows. */
    private static boolean canTakeAlong(Subject subject, Query.CommonTable table, Block block) {
        Span span = table.span();
        boolean shared = subject.commonReadsIn(subject.all()).stream()
                        .filter(read -> subject.commonTable(read).span().equals(span) && !span.contains(read.span()))
                        .count()
                > 1;
        return block.select().with().isEmpty()
                && !span.contains(block.select().span())
                && subject.isPure(span)
                && !(shared && subject.hasWord(span, "GROUP", "LIMIT", "OVER"));
    }

    /** Whether a block may give far fewer rows than it reads. */
    static boolean reduces(Block block) {
        return block.aggregates() || block.select().distinct() || block.select().limit() != null;
    }

    Block block() {
        return block;
    }

    /** Whether the other lies in a common table that this one's query computes for itself. */
    boolean takesAlong(Input other) {
        return excerpt.spans().stream().anyMatch(span -> span.contains(other.span()));
    }

    void filter(Filter filter) {
        filters.add(filter);
    }

    void dropDuplicates() {
        distinct = !select.distinct();
    }

    void cut(Cut first) {
        cut = first;
        if (first.distinct()) {
            dropDuplicates();
        }
    }

    @Override
    public boolean summarizes() {
        return true;
    }

    @Override
    public boolean isPinned(Set<String> listed) {
        return pinned;
    }

    @Override
    public boolean takesLimit() {
        return select.limit() == null && cut == null;
    }

    /** Where the fetched rows have an output as it is staged; -1 if they do not. */
    int positionOf(int output) {
        Integer value = items.valueOfOutput.get(output);
        return value != null && items.values.get(value).position() == output ? output : -1;
    }

    int alsoFetch(Sql item) {
        return items.alsoFetch(item);
    }

    void index(int output) {
        staged.index(output);
    }

    @Override
    public Span span() {
        return select.span();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<Source> narrowable() {
        return block.sources().stream().filter(source -> !source.nullExtended()).toList();
    }

    @Override
    public Sql nameOf(SourceColumn column) {
        return Sql.name(column.qualifier()).then(".").then(Sql.name(column.name()));
    }

    @Override
    public List<Filter> filters() {
        return filters;
    }

    @Override
    public boolean locks() {
        return !select.locking().isEmpty();
    }

    @Override
    public Sql query(Request request) {
        Span source = select.source();
        List<Sql> conditions = new ArrayList<>();
        if (where < source.to()) {
            conditions.add(Sql.copy(where + 1, source.to()));
        }
        filters.forEach(filter -> conditions.add(filter.sql()));
        conditions.addAll(request.conditions());
        Sql rows = Sql.copy(select.head())
                .then(distinct ? " DISTINCT " : " ")
                .then(Sql.join(
                        ", ",
                        Stream.concat(Stream.of(Sql.copy(select.head().to(), source.from())), items.extraItems.stream())
                                .toList()))
                .then(clause(source.from(), where))
                .then(Sql.conditions(" WHERE ", conditions))
                .then(clause(source.to(), Math.min(select.locking().from(), span().to())));
        // Only as a derived table may it be computed in parts.
        Sql whole =
                inParts ? Sql.text("SELECT * FROM ").then(rows.inParentheses()).then(" AS parts") : rows;
        return excerpt.with(Sql::copy)
                .then(whole)
                .then(cut == null ? Sql.NONE : cut.clauses())
                .then(request.tail())
                .then(clause(select.locking().from(), select.locking().to()));
    }

    private static Sql clause(int from, int to) {
        return from >= to ? Sql.NONE : Sql.text(" ").then(Sql.copy(from, to));
    }

    @Override
    public List<Edit> replacement(@Nullable Fetched fetched, Staging staging, Execution execution) {
        return staged.edits(Objects.requireNonNull(fetched), tables, staging, execution);
    }
}
