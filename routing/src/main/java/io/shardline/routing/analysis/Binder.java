package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks a statement's model once, resolving its names as the server will, and keeps what it finds. */
final class Binder {
    private static final int MAX_PARTS = 2000;

    /** A common table in scope, and those declared before it. */
    private record CommonTables(
            Query.CommonTable table, @Nullable CommonTables earlier) {}

    /** What a query can see of those around it. */
    private record Surroundings(
            @Nullable CommonTables common,
            @Nullable Scope outer,
            @Nullable Block enclosing) {}

    private final Tokens tokens;
    private final PlanContext context;
    private final Topology topology;
    private final boolean hasLateral;
    private final Map<Integer, Block> subqueries = new HashMap<>();

    final List<TableUse> uses = new ArrayList<>();
    final List<Block> blocks = new ArrayList<>();

    final IdentityHashMap<Query.Select, Block> blockOf = new IdentityHashMap<>();

    /** Each name in a FROM clause that means a common table. */
    final Map<From.Table, Query.CommonTable> commonReads = new LinkedHashMap<>();

    final List<Query.Compound> compounds = new ArrayList<>();
    final List<Expression.Call> calls = new ArrayList<>();

    /** Every column name in an expression. */
    final List<Expression.Column> columns = new ArrayList<>();

    /** Every column and star that has a qualifier. */
    final List<Expression> qualified = new ArrayList<>();

    /** What each column name means, by its first token, where that is certain. */
    final Map<Integer, SourceColumn> resolved = new HashMap<>();

    /** The select items whose text can become a column's name. */
    final List<Edit.Label> labelled = new ArrayList<>();

    /** Whether a subquery has an aggregate of only outer columns, which the server evaluates in the outer block. */
    boolean outerAggregate;

    /** Whether a UNION, or a query in parentheses, has a LIMIT. */
    boolean limitedCompound;

    Binder(Tokens tokens, PlanContext context, Topology topology) {
        this.tokens = tokens;
        this.context = context;
        this.topology = topology;
        this.hasLateral = !isMariaDb() && IntStream.range(0, tokens.count()).anyMatch(i -> tokens.is(i, "LATERAL"));
    }

    /** Binds a whole query, and returns the block that names its columns. */
    Block bind(Query query) {
        return query(query, new Surroundings(null, null, null));
    }

    /** Binds an insert's target and its ON DUPLICATE KEY UPDATE, given the block of its rows. */
    TableUse bind(Statement.Insert insert, Block rows) {
        TableUse target = table(insert.target(), rows);
        Relation own = Relation.of(target.source());
        // The values can name the query's columns too.
        Scope both = new Scope(Relation.sideBySide(own, rows.relation()), null);
        for (Statement.Assignment assignment : insert.onDuplicate()) {
            column(assignment.column(), new Scope(own, null));
            expression(assignment.value(), both, null, null);
        }
        return target;
    }

    /**
     * Notes that the names of a block's columns are seen by the client or by an outer query.
     *
     * @param limited whether the server replaces a name that would be too long for a table's column
     */
    void keepLabels(Block block, boolean limited) {
        int position = 0;
        for (SelectItem item : block.select().items()) {
            if (item.expression() instanceof Expression.Star star) {
                List<SourceColumn> columns =
                        block.scope().columnsOf(star.database(), star.table()).star();
                position += columns == null ? 1 : columns.size();
                continue;
            }
            position++;
            if (item.alias() == null && !(item.expression() instanceof Expression.Column)) {
                labelled.add(new Edit.Label(item.span(), limited ? "Name_exp_" + position : null));
            }
        }
    }

    private Block query(Query query, Surroundings around) {
        Surroundings inner = new Surroundings(with(query.with(), around), around.outer(), around.enclosing());
        if (query instanceof Query.Compound compound) {
            compounds.add(compound);
            limitedCompound |= compound.limit() != null;
            List<Block> branches = new ArrayList<>();
            compound.branches().forEach(branch -> branches.add(query(branch, inner)));
            compound.orderBy().forEach(item -> expression(item.expression(), Scope.UNKNOWN, inner.common(), null));
            return branches.get(0);
        }
        return select(query.first(), inner);
    }

    private @Nullable CommonTables with(List<Query.CommonTable> tables, Surroundings around) {
        List<CommonTables> declared = new ArrayList<>();
        CommonTables all = around.common();
        for (Query.CommonTable table : tables) {
            all = new CommonTables(table, all);
            declared.add(all);
        }
        for (CommonTables each : declared) {
            // Under RECURSIVE a table sees itself, and on MariaDB the later ones too.
            CommonTables visible = !each.table().recursive() ? each.earlier() : isMariaDb() ? all : each;
            Block first = query(each.table().query(), new Surroundings(visible, around.outer(), null));
            keepLabels(first, isMariaDb());
        }
        return all;
    }

    private boolean isMariaDb() {
        return context.dialect().version().mariaDb();
    }

    private Block select(Query.Select select, Surroundings around) {
        requireRoom();
        Block block = new Block(select, tokens.is(select.head().to() - 1, "VALUES"), around.enclosing());
        blockOf.put(select, block);
        blocks.add(block);
        From from = select.from();
        Relation relation = from == null ? Relation.EMPTY : relation(from, block, around, Relation.EMPTY);
        requireUniqueNames(relation);
        Expression where = select.where();
        if (where != null) {
            Scope scope = new Scope(relation, around.outer());
            expression(where, scope, around.common(), block);
            relation = relation.where(where, ConditionReader.read(where, tokens, scope, subqueries));
        }
        Set<String> aliases = select.items().stream()
                .flatMap(item -> Stream.ofNullable(item.alias()))
                .map(alias -> alias.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        Scope scope = new Scope(relation, aliases, around.outer());
        block.complete(scope);
        select.outputExpressions().forEach(expression -> expression(expression, scope, around.common(), block));
        return block;
    }

    private static void requireUniqueNames(Relation relation) {
        Set<List<String>> names = new HashSet<>();
        for (Source source : relation.sources()) {
            TableUse use = source.use();
            if (use != null && !names.add(List.of(use.table().database(), source.name()))) {
                throw ErrorCode.DUPLICATE_ALIAS.exception(source.name());
            }
        }
    }

    /** @param before the tables that precede it in its FROM clause */
    private Relation relation(From from, Block block, Surroundings around, Relation before) {
        if (from instanceof From.Join join) {
            Relation left = relation(join.left(), block, around, before);
            Relation right =
                    relation(join.right(), block, around, hasLateral ? Relation.sideBySide(before, left) : before);
            Expression on = join.on();
            if (on == null) {
                return Relation.join(join, left, right, List.of());
            }
            Scope scope = new Scope(Relation.sideBySide(left, right), around.outer());
            expression(on, scope, around.common(), null);
            return Relation.join(join, left, right, ConditionReader.read(on, tokens, scope, subqueries));
        }
        if (from instanceof From.Derived derived) {
            Source source = new Source(block, derived.alias(), from);
            Scope outer = derived.lateral() ? new Scope(before, around.outer()) : around.outer();
            Block first = query(derived.query(), new Surroundings(around.common(), outer, null));
            keepLabels(first, false);
            read(source, derived.query(), !derived.lateral(), derived.columns());
            return Relation.of(source);
        }
        if (from instanceof From.TableFunction function) {
            expression(function.call(), Scope.UNKNOWN, around.common(), null);
            Source source = new Source(block, function.alias(), from);
            source.readColumns(Syntax.jsonTableColumns(tokens, function.call().span()));
            return Relation.of(source);
        }
        return Relation.of(named((From.Table) from, block, around.common()));
    }

    private Source named(From.Table name, Block block, @Nullable CommonTables common) {
        for (CommonTables each = common; each != null && name.database() == null; each = each.earlier()) {
            Query.CommonTable table = each.table();
            if (Syntax.commonTableKey(tokens, table.name()).equals(Syntax.commonTableKey(tokens, name.name()))) {
                Source source = new Source(block, name.exposedName(), name);
                commonReads.put(name, table);
                Block first = blockOf.get(table.query().first());
                // A recursive table takes its columns from its first block, which is bound before those that read it.
                if (first != null) {
                    read(source, table.query(), !table.recursive(), table.columns());
                }
                return source;
            }
        }
        return table(name, block).source();
    }

    /** @param once whether the query gives one set of rows, whatever reads it */
    private void read(Source source, Query query, boolean once, List<String> columns) {
        List<Block> branches = new ArrayList<>();
        if (once && query instanceof Query.Compound && addBranches(query, branches)) {
            source.readBranches(branches);
        }
        source.readQuery(
                Objects.requireNonNull(blockOf.get(query.first())), once && query instanceof Query.Select, columns);
    }

    /** False if a LIMIT stands between the query's result and its blocks. */
    private boolean addBranches(Query query, List<Block> branches) {
        return query instanceof Query.Compound compound
                ? compound.limit() == null && compound.branches().stream().allMatch(each -> addBranches(each, branches))
                : branches.add(Objects.requireNonNull(blockOf.get(query.first())));
    }

    private TableUse table(From.Table name, Block block) {
        requireRoom();
        LogicalTable table = Names.existing(topology, context, name.database(), name.name());
        Source source = new Source(block, name.exposedName(), name);
        TableUse use = new TableUse(uses.size(), name, table, source);
        source.readTable(use, Objects.requireNonNull(table.schema()));
        uses.add(use);
        return use;
    }

    private void requireRoom() {
        if (uses.size() + blocks.size() == MAX_PARTS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("it has more than " + MAX_PARTS + " tables and SELECTs");
        }
    }

    private void expression(Expression root, Scope scope, @Nullable CommonTables common, @Nullable Block enclosing) {
        root.walk().forEach(expression -> {
            if (expression instanceof Expression.Column column) {
                column(column, scope);
            } else if (expression instanceof Expression.Star star && star.table() != null) {
                qualified.add(star);
            } else if (expression instanceof Expression.Call call) {
                calls.add(call);
            } else if (expression instanceof Expression.Aggregate aggregate) {
                outerAggregate |= scope.outer() != null && hasOnlyOuterColumns(aggregate, scope);
            } else if (expression instanceof Expression.Subquery subquery) {
                Block first = query(subquery.query(), new Surroundings(common, scope, enclosing));
                if (subquery.query() instanceof Query.Select) {
                    subqueries.put(subquery.span().from(), first);
                }
            }
        });
    }

    private void column(Expression.Column column, Scope scope) {
        columns.add(column);
        if (column.table() != null) {
            qualified.add(column);
        }
        SourceColumn meaning = scope.resolve(column);
        if (meaning != null) {
            resolved.put(column.span().from(), meaning);
        }
    }

    private static boolean hasOnlyOuterColumns(Expression.Aggregate aggregate, Scope scope) {
        List<Expression> leaves = aggregate
                .walk()
                .filter(leaf -> leaf instanceof Expression.Column || leaf instanceof Expression.Subquery)
                .toList();
        return !leaves.isEmpty()
                && leaves.stream()
                        .noneMatch(leaf -> leaf instanceof Expression.Column column && scope.own(column) != null);
    }
}
