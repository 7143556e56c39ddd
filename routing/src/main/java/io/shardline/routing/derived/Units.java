package io.shardline.routing.derived;

import io.shardline.config.Refresh;
import io.shardline.config.RulesException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.OwnColumns;
import io.shardline.routing.schema.Topology;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a derived table is recomputed in parts. A unit is a row of SQL literals, one for each of {@link #columns}; the rows
 * with those values are computed together, and depend on no others. Under a collation, two units may mean the same rows.
 */
public final class Units {
    static final String HIDDEN = OwnColumns.PREFIX + "key";

    private final Tokens tokens;

    /** The block that has the anchor, and takes the conditions. */
    private final Block join;

    private final Anchor anchor;

    /** The term of each column, the hidden ones too. */
    private final List<@Nullable Term> terms;

    private final List<String> names;
    private final String hiddenItems;
    private final List<String> identity;
    private final List<Input> inputs;

    Units(Select select, Analysis analysis, List<String> visible, Lineage lineage, Topology topology) {
        if (!analysis.storedFunctions().isEmpty()) {
            throw Nesting.refusal("what the stored function "
                    + analysis.storedFunctions().get(0).name() + " reads is not known");
        }
        Set<Query.CommonTable> read = new HashSet<>();
        for (Query.CommonTable common : analysis.commonReads().values()) {
            if (!read.add(common)) {
                throw Nesting.refusal("it reads '" + common.name() + "' twice", Nesting.LAYER);
            }
        }
        this.tokens = select.tokens;
        Block top = analysis.block(analysis.query().first());
        Grain grain = new Grain(top, analysis, tokens);
        this.anchor = Anchor.choose(
                grain,
                term -> grain.outputs().contains(term)
                        || (term.use.source().block().equals(top)
                                && !top.select().distinct()));
        this.join = anchor.table().source().block();
        this.terms = new ArrayList<>(grain.outputs());
        this.names = new ArrayList<>(visible);
        StringBuilder items = new StringBuilder();
        for (Term term : anchor.terms()) {
            if (!terms.contains(term)) {
                terms.add(term);
                names.add(HIDDEN + (names.size() - visible.size() + 1));
                items.append(", ").append(term.inPlace().sql()).append(" AS ").append(names.get(names.size() - 1));
            }
        }
        this.hiddenItems = items.toString();
        this.identity = identity(grain);
        this.inputs = analysis.uses().stream()
                .map(use -> input(use, select, lineage, topology))
                .toList();
        if (select.rule.refresh() instanceof Refresh.Incremental refresh
                && inputs.stream().allMatch(input -> input.changeTime() == null)) {
            throw new RulesException(
                    "'by: " + refresh.by() + "' names no DATE, DATETIME or TIMESTAMP column of its tables");
        }
    }

    private List<String> identity(Grain grain) {
        if (isRowByRow()) {
            return anchor.kind() == Anchor.Kind.ROW && anchor.isFact() ? columns() : List.of();
        }
        List<@Nullable Term> unique = grain.identity(
                anchor.table(), anchor.isFact() && !anchor.terms().isEmpty());
        if (unique == null || unique.stream().anyMatch(term -> term == null || !terms.contains(term))) {
            return List.of();
        }
        return Stream.concat(columns().stream(), unique.stream().map(this::nameOf))
                .distinct()
                .toList();
    }

    private Input input(TableUse use, Select select, Lineage lineage, Topology topology) {
        LogicalTable table = use.table();
        DerivedTable derived =
                Objects.requireNonNull(topology.database(table.database())).derived(table.name());
        List<Term> start = anchor.start(use);
        List<String> watched = Stream.concat(
                        lineage.mentioned(table).stream(),
                        start.stream().flatMap(term -> term.columns.stream()).map(ColumnSchema::name))
                .distinct()
                .toList();
        return new Input(
                derived == null
                        ? table
                        : Objects.requireNonNull(derived.serving()).table(),
                watched,
                start,
                anchor.hops(use),
                select.rule.refresh() instanceof Refresh.Incremental refresh ? changeTime(use, refresh.by()) : null);
    }

    private static @Nullable ColumnSchema changeTime(TableUse use, String by) {
        int dot = by.lastIndexOf('.');
        String qualifier = dot < 0 ? use.source().name() : by.substring(0, dot);
        ColumnSchema column = use.schema().column(by.substring(dot + 1));
        return column != null
                        && (qualifier.equals(use.source().name())
                                || qualifier.equals(use.table().name()))
                        && (column.isTemporal() || column.dataType().equals("timestamp"))
                ? column
                : null;
    }

    private String nameOf(@Nullable Term term) {
        return names.get(terms.indexOf(term));
    }

    /** Columns of the derived table. With none, it is one unit: the empty row. */
    public List<String> columns() {
        return anchor.terms().stream().map(this::nameOf).toList();
    }

    /** Whether each row comes from one row of a source, rather than from a group or a partition. */
    public boolean isRowByRow() {
        return anchor.kind() != Anchor.Kind.GROUP;
    }

    public List<Input> inputs() {
        return inputs;
    }

    /** Columns in which no two rows agree, those of a unit first; empty if none are known. */
    public List<String> identity() {
        return identity;
    }

    public Part of(Collection<List<String>> units) {
        return part(anchor.terms(), operands -> Conditions.among(operands, units));
    }

    /**
     * A query for the end of a {@link #range} that takes about so many rows of a source. It has no row where the rest
     * takes fewer. Null if the table cannot be cut into ranges.
     *
     * @param after the end of the range before; null for the first
     */
    public @Nullable String boundary(@Nullable List<String> after, int rows) {
        List<Term> ordered = ordered();
        if (ordered.isEmpty()) {
            return null;
        }
        List<Operand> operands = ordered.stream().map(Term::alone).toList();
        return "SELECT " + Input.list(ordered) + " FROM "
                + Input.nameOf(anchor.table().table())
                + (after == null ? "" : " WHERE " + Conditions.after(operands, after))
                + " ORDER BY " + Objects.requireNonNullElse(operands.get(0).dayOf(), Input.list(ordered))
                + " LIMIT 1 OFFSET " + (rows - 1);
    }

    /** The units between two {@linkplain #boundary boundaries}, with the second; null is no bound. */
    public Part range(@Nullable List<String> after, @Nullable List<String> upTo) {
        return part(ordered(), operands -> {
            List<String> bounds = new ArrayList<>();
            if (after != null) {
                bounds.add(Conditions.after(operands, after));
            }
            if (upTo != null) {
                bounds.add(Conditions.upTo(operands, upTo));
            }
            return bounds.isEmpty() ? Conditions.ALWAYS : String.join(" AND ", bounds);
        });
    }

    private List<Term> ordered() {
        List<Term> all = anchor.terms();
        return !all.isEmpty() && !all.get(0).isColumn()
                ? all.stream().limit(1).filter(Term::isOrdered).toList()
                : all.stream()
                        .takeWhile(term -> term.isColumn() && term.isOrdered())
                        .toList();
    }

    /** Null unless the column can be filtered before it is computed. */
    @Nullable
    Part period(String column, LocalDate from, LocalDate until) {
        Term term = names.contains(column) ? terms.get(names.indexOf(column)) : null;
        return term != null
                        && ((isRowByRow() && term.use.source().block().equals(join))
                                || anchor.terms().contains(term))
                ? part(List.of(term), operands -> Conditions.within(operands.get(0), from, until))
                : null;
    }

    private Part part(List<Term> compared, Function<List<Operand>, String> condition) {
        return new Part(
                select(condition.apply(compared.stream().map(Term::inPlace).toList())),
                condition.apply(compared.stream()
                        .map(term -> new Operand(
                                SqlText.quoteName(nameOf(term)), term.alone().nullable(), null))
                        .toList()));
    }

    /** With the hidden columns, and a further condition on the rows of the join. */
    String select(String condition) {
        Span source = join.select().source();
        int where = Syntax.find(tokens, source, i -> Syntax.keyword(tokens, i).equals("WHERE"));
        String own = where == source.to() ? "" : "(" + tokens.source(where + 1, source.to()) + ")";
        String both = condition.equals(Conditions.ALWAYS) ? own : own.isEmpty() ? condition : own + " AND " + condition;
        return tokens.source(0, source.from()) + hiddenItems + " " + tokens.source(source.from(), where)
                + (both.isEmpty() ? "" : " WHERE " + both) + " " + tokens.source(source.to(), tokens.count());
    }
}
