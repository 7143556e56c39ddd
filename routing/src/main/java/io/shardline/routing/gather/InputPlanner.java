package io.shardline.routing.gather;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.rewrite.Edit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Divides a statement into its inputs. */
final class InputPlanner {
    private final Subject subject;
    private final Analysis analysis;
    private final Tokens tokens;

    /** Whether MySQL may have to prove, from keys and equalities, that a column has one value in a group. */
    private final boolean dependenciesMatter;

    private final LocalConditions local;
    private final List<BlockInput> blocks = new ArrayList<>();
    private final Map<Source, TableInput> tables = new LinkedHashMap<>();

    /** The tokens that the evaluation reads: not those that the shards take over, nor common tables that only those read. */
    private final BitSet live = new BitSet();

    /** Tables in common tables that nothing reads. They are staged without rows. */
    final List<TableInput> unread = new ArrayList<>();

    /** What else the evaluation's text needs: conditions that the shards have applied, and values that they compute. */
    final List<Edit> edits = new ArrayList<>();

    InputPlanner(Subject subject) {
        this.subject = subject;
        this.analysis = subject.analysis;
        this.tokens = subject.tokens;
        this.dependenciesMatter =
                !subject.isMariaDb() && analysis.blocks().stream().anyMatch(this::showsUngrouped);
        this.local = new LocalConditions(subject);
        chooseBlocks();
        Set<BlockInput> reached = new HashSet<>();
        markLive(subject.all(), reached);
        blocks.retainAll(reached);
        blocks.forEach(this::addFilters);
        chooseTables();
    }

    List<Input> inputs() {
        return Stream.<Input>concat(blocks.stream(), tables.values().stream())
                .sorted(Comparator.comparingInt(input -> input.span().from()))
                .toList();
    }

    boolean isLive(int token) {
        return live.get(token);
    }

    private boolean showsUngrouped(Block block) {
        return block.aggregates() && block.select().outputExpressions().anyMatch(each -> showsUngrouped(each, block));
    }

    private boolean showsUngrouped(Expression expression, Block block) {
        SourceColumn column = subject.column(expression);
        return column != null
                ? !block.grouped().contains(column)
                : expression instanceof Expression.Star
                        || expression instanceof Expression.Subquery
                        || (!(expression instanceof Expression.Aggregate)
                                && expression.children().stream().anyMatch(child -> showsUngrouped(child, block)));
    }

    private void chooseBlocks() {
        if (analysis.hasOuterAggregate()) {
            return;
        }
        Map<Block, Cut> cuts = Cut.find(subject);
        Set<Block> materialized = analysis.blocks().stream()
                .flatMap(block -> block.sources().stream())
                .flatMap(source -> Stream.ofNullable(source.definition()))
                .collect(Collectors.toSet());
        List<Block> inOrder = new ArrayList<>(analysis.blocks());
        inOrder.sort(Comparator.comparingInt(block -> block.select().span().from()));
        int covered = 0;
        for (Block block : inOrder) {
            Span span = block.select().span();
            Cut cut = cuts.get(block);
            boolean derived = materialized.contains(block) && BlockInput.reduces(block);
            boolean wanted = (BlockInput.reduces(block) || cut != null)
                    && span.from() >= covered
                    && !local.covers(span.from())
                    && !(analysis.query() instanceof Query.Select outermost
                            && outermost.span().equals(span))
                    && Locks.standsAlone(subject, block)
                    && !(dependenciesMatter
                            && derived
                            && block.aggregates()
                            && !block.select().isPartial()
                            && isGroupedOver(block));
            BlockInput input = wanted ? BlockInput.of(subject, block, derived) : null;
            if (input != null) {
                blocks.add(input);
                covered = span.to();
                if (cut != null) {
                    input.cut(cut);
                }
            }
        }
    }

    private boolean isGroupedOver(Block block) {
        Block.Reader reader = block.reader();
        return reader == null || showsUngrouped(reader.source().block());
    }

    /** @param reached receives the block inputs that stand in the live text */
    private void markLive(Span text, Set<BlockInput> reached) {
        BitSet own = new BitSet();
        own.set(text.from(), text.to());

        Stream.concat(analysis.blocks().stream().map(Block::select), analysis.compounds().stream())
                .flatMap(query -> query.with().stream())
                .map(Query.CommonTable::span)
                .filter(span -> text.contains(span) && !span.equals(text))
                .forEach(span -> own.clear(span.from(), span.to()));
        for (BlockInput block : blocks) {
            if (own.get(block.span().from())) {
                reached.add(block);
                own.clear(block.span().from(), block.span().to());
            }
        }
        local.all().forEach(span -> own.clear(span.from(), span.to()));
        live.or(own);
        for (From.Table read : subject.commonReadsIn(text)) {
            Span definition = subject.commonTable(read).span();
            if (own.get(read.span().from()) && !live.get(definition.from())) {
                markLive(definition, reached);
            }
        }
    }

    /** Those that follow from clauses outside it. */
    private void addFilters(BlockInput input) {
        for (Source source : input.narrowable()) {
            Filters.of(subject, source, subject.factsAbout(source), input::nameOf).stream()
                    .filter(filter -> !input.span().contains(filter.origin()))
                    .forEach(input::filter);
        }
    }

    private void chooseTables() {
        Map<TableUse, List<Filter>> filters = new LinkedHashMap<>();
        BitSet read = new BitSet();
        read.set(0, tokens.count());
        blocks.forEach(block -> read.clear(block.span().from(), block.span().to()));
        local.all().forEach(span -> leaveOut(span, read));
        List<TableUse> uses = analysis.uses().stream()
                .filter(use -> read.get(use.syntax().span().from()))
                .toList();
        for (TableUse use : uses) {
            if (live.get(use.syntax().span().from())) {
                filters.put(
                        use,
                        Filters.of(
                                subject,
                                use.source(),
                                subject.factsAbout(use.source()),
                                column -> Sql.name(column.name())));
            }
        }
        filters.values().stream()
                .flatMap(List::stream)
                .filter(this::canLeaveOut)
                .forEach(filter -> leaveOut(filter.origin(), read));
        Map<Source, Summary> summaries = summaries(filters.keySet(), read);
        NeededColumns needed = NeededColumns.of(subject, read);
        edits.addAll(needed.blanks());
        boolean ordered = showsScanOrder();
        for (TableUse use : uses) {
            Source source = use.source();
            TableInput input = new TableInput(
                    use.table(),
                    use.syntax(),
                    analysis.aliasOf(use),
                    source,
                    needed.of(use.schema(), source),
                    Stream.concat(filters.getOrDefault(use, List.of()).stream(), local.filtersOf(source))
                            .toList(),
                    Locks.of(subject, source));
            if (!filters.containsKey(use)) {
                unread.add(input);
                continue;
            }
            tables.put(source, input);
            if (dependenciesMatter) {
                input.keepUniqueKeys();
            }
            Summary summary = summaries.get(source);
            if (summary != null) {
                edits.addAll(summary.apply(input, tokens.dialect()));
            } else if (ignoresDuplicates(source.block())) {
                input.dropDuplicates();
            }
            if (ordered) {
                input.keepOrder();
            }
        }
        analysis.calls().stream()
                .filter(call ->
                        read.get(call.span().from()) && live.get(call.span().from()))
                .forEach(this::computeOnShards);
    }

    /** Takes the aggregates that the shards compute out of what the evaluation reads. */
    private Map<Source, Summary> summaries(Set<TableUse> uses, BitSet read) {
        Map<Source, Summary> summaries = new HashMap<>();
        for (TableUse use : uses) {
            Summary summary = Summary.of(subject, use.source());
            if (summary != null) {
                BitSet rest = (BitSet) read.clone();
                summary.aggregates()
                        .forEach(each ->
                                rest.clear(each.span().from(), each.span().to()));
                if (TableInput.canGroup(
                        use.schema(), NeededColumns.of(subject, rest).of(use.schema(), use.source()))) {
                    summaries.put(use.source(), summary);
                    read.and(rest);
                }
            }
        }
        return summaries;
    }

    private void leaveOut(Span condition, BitSet read) {
        edits.add(Edit.Text.of(condition, " TRUE ", tokens.dialect()));
        read.clear(condition.from(), condition.to());
    }

    private boolean canLeaveOut(Filter filter) {
        return filter.whole() && (!dependenciesMatter || subject.hasWord(filter.origin(), "AGAINST"));
    }

    /** SQL leaves these orders open, but applications see that of the primary key on one server. */
    private boolean showsScanOrder() {
        Query query = analysis.query();
        return subject.hasState(subject.all())
                || (query.limit() != null
                        && query.orderBy().isEmpty()
                        && !query.first().aggregates())
                || subject.hasWord(subject.all(), "GROUP_CONCAT", "JSON_ARRAYAGG", "JSON_OBJECTAGG")
                || subject.has(subject.all(), i -> tokens.is(i, "OVER") && tokens.is(i + 2, ")"));
    }

    private boolean ignoresDuplicates(Block block) {
        Query.Select select = block.select();
        if (block.aggregates()
                || block.hasWindows()
                || !subject.isPure(select.span())
                || !subject.seesThroughBlocks()) {
            return false;
        }
        // A block of one table could be the very query that this would make.
        return select.distinct()
                ? block.sources().size() > 1
                : select.limit() == null
                        && (subject.isOperandOfExists(block)
                                || subject.isOperandOf(block, subject::isQuantifier)
                                || formsSet(block));
    }

    /** Whether the block is a branch of a UNION, INTERSECT or EXCEPT without ALL. */
    private boolean formsSet(Block block) {
        return analysis.compounds().stream()
                .filter(compound -> !compound.operators().isEmpty()
                        && compound.operators().stream().noneMatch(Query.SetOperator::all))
                .flatMap(compound -> compound.branches().stream())
                .anyMatch(branch -> branch instanceof Query.Select select
                        && select.span().equals(block.select().span()));
    }

    /** A staged table has neither defaults nor a full-text index. */
    private void computeOnShards(Expression.Call call) {
        boolean search = call.name().equals("MATCH");
        if (!search && !call.name().equals("DEFAULT")) {
            return;
        }
        TableInput table = tables.get(subject.onlySourceOf(call));
        if (table == null || (search && table.table().isSharded())) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    search
                            ? "full-text relevance depends on each shard's rows; only a filter IN BOOLEAN MODE does not"
                            : "it has DEFAULT() of a derived table's column");
        }
        String value = table.compute(Sql.copy(call.span()));
        // To MySQL's ONLY_FULL_GROUP_BY a default is a constant, and a staged column is not.
        String constant = subject.isMariaDb() ? value : "ANY_VALUE(" + value + ")";
        edits.add(Edit.Text.of(
                call.span(), " " + (search ? "IFNULL(" + value + ", 0)" : constant) + " ", tokens.dialect()));
    }
}
