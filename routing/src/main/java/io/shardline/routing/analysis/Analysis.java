package io.shardline.routing.analysis;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement with its names resolved and its sharded tables related to each other. Plans are made from it. */
public final class Analysis {
    final Tokens tokens;
    final PlanContext context;
    final Binder names;
    final Block top;
    final Colocation colocation;

    /** The table that an INSERT writes. */
    final @Nullable TableUse inserted;

    private final Topology topology;
    private final Statement statement;
    private final Query query;
    private final Traits traits;
    private final List<Expression.Call> storedFunctions;

    /** Analyses a statement. Fails if the statement names what the user cannot reach */
    public Analysis(Statement statement, Tokens tokens, PlanContext context, Topology topology) {
        this.statement = statement;
        this.tokens = tokens;
        this.context = context;
        this.topology = topology;
        this.traits = Traits.of(tokens);
        this.query = statement.query();
        this.names = new Binder(tokens, context, topology);
        this.top = names.bind(query);
        this.inserted = statement instanceof Statement.Insert insert ? names.bind(insert, top) : null;
        if (statement instanceof Statement.Read && !tokens.is(0, "DO")) {
            names.keepLabels(top, false);
        }
        this.colocation = new Colocation(
                names.uses.stream().filter(use -> !use.equals(inserted)).toList(),
                query instanceof Query.Select ? top : null,
                !traits.carriesState() && !names.outerAggregate);
        this.storedFunctions = names.calls.stream()
                .filter(call -> Functions.isStoredFunction(
                        tokens, Syntax.endOfName(tokens, call.span().from()) - 1))
                .toList();
        storedFunctions.forEach(call -> Names.requireWriter(context, "EXECUTE", call.name()));
    }

    public Traits traits() {
        return traits;
    }

    public Query query() {
        return query;
    }

    /** Every mention of a table, in the order of their numbers. */
    public List<TableUse> uses() {
        return names.uses;
    }

    public List<Block> blocks() {
        return names.blocks;
    }

    public List<Query.Compound> compounds() {
        return names.compounds;
    }

    /** Every column name in an expression. */
    public List<Expression.Column> columns() {
        return names.columns;
    }

    /** Every call of a function that is not an aggregate. */
    public List<Expression.Call> calls() {
        return names.calls;
    }

    public List<Expression.Call> storedFunctions() {
        return storedFunctions;
    }

    public Block block(Query.Select select) {
        return Objects.requireNonNull(names.blockOf.get(select));
    }

    /** Each name in a FROM clause that means a common table. */
    public Map<From.Table, Query.CommonTable> commonReads() {
        return names.commonReads;
    }

    /** The column that a name at a token means, leaving aliases aside; null unless that is certain. */
    public @Nullable SourceColumn columnAt(int token) {
        return names.resolved.get(token);
    }

    /** Whether the rows of a sharded table that matter have the key of a row of another, and lie with it. */
    public boolean follows(TableUse follower, TableUse leader) {
        Facts facts = colocation.factsAbout(follower);
        return follower.placement().colocatedWith(leader.placement())
                && IntStream.range(0, leader.keyColumns().size())
                        .allMatch(key -> facts.equalTo(follower.keyColumns().get(key))
                                .contains(leader.keyColumns().get(key)));
    }

    /** Whether a subquery has an aggregate that belongs to a block around it. */
    public boolean hasOuterAggregate() {
        return names.outerAggregate;
    }

    /**
     * What holds for the rows of a source that matter, and for some rows of the subqueries that they must match.
     *
     * @param seeThroughBlocks false if a block may depend on rows that are filtered out later
     */
    public Facts factsAbout(Source source, boolean seeThroughBlocks) {
        Facts facts = Facts.about(source, seeThroughBlocks);
        facts.addWitnesses(names, tokens);
        return facts;
    }

    /** The statement for a server that has none of its tables, whose names are yet to be replaced. */
    public Detached detached() {
        List<Edit> edits = new ArrayList<>(Edits.sessionValues(tokens));
        edits.addAll(Namesakes.qualifiers(tokens, names));
        String functionDatabase = functionDatabase(edits);
        return new Detached(
                new Edits(tokens, edits, names.labelled),
                functionDatabase == null
                        ? home(null)
                        : Names.database(topology, context, functionDatabase).defaultShard(),
                functionDatabase != null);
    }

    /** The alias that a table must have in the {@link #detached} statement. */
    public String aliasOf(TableUse use) {
        return Namesakes.aliasOf(use, names);
    }

    /** The one shard that has all the stored functions that it calls; null if each shard has them. */
    public @Nullable Shard onlyShard() {
        String name = functionDatabase(new ArrayList<>());
        LogicalDatabase database = name == null ? null : Names.database(topology, context, name);
        return database == null || storedFunctions.stream().noneMatch(call -> isOnDefaultShardOnly(call, database))
                ? null
                : database.defaultShard();
    }

    /** One that the default shard lacks is a loadable function, or has been made on just the shards that call it. */
    private boolean isOnDefaultShardOnly(Expression.Call call, LogicalDatabase database) {
        return Functions.sequenceNameAt(tokens, call.span().from()) >= 0
                || (database.routine(Routine.Kind.FUNCTION, call.name()) != null
                        && !database.isOnEveryShard(call.name()));
    }

    /** No edits as yet, but those that are added keep the labels of the items that they touch. */
    public Edits unedited() {
        return new Edits(tokens, List.of(), names.labelled);
    }

    /** False if an alias is a string without AS: it looks like a literal, so another statement's may differ. */
    public boolean namesAreInShape() {
        return names.blocks.stream()
                .flatMap(block -> block.select().items().stream())
                .noneMatch(item -> item.alias() != null
                        && tokens.kind(item.span().to() - 1).isLiteral()
                        && !tokens.is(item.span().to() - 2, "AS"));
    }

    /** Whether the query does nothing but read one row of one table by a unique key. */
    public boolean readsByUniqueKey() {
        if (!(query instanceof Query.Select select)
                || !(select.from() instanceof From.Table)
                || names.blocks.size() != 1
                || names.uses.size() != 1
                || !names.calls.isEmpty()
                || select.aggregates()
                || !top.windowsAllPartition(columns -> false)
                || traits.locking()
                || traits.countsFoundRows()
                || traits.carriesState()) {
            return false;
        }
        Set<SourceColumn> held = top.heldToOneValue(tokens);
        TableUse use = names.uses.get(0);
        return Objects.requireNonNull(use.table().schema()).uniqueKeys().stream()
                .anyMatch(key -> key.stream().map(use.source().columns()::only).allMatch(held::contains));
    }

    /** Ascending: the integers and strings that its conditions equate with a column of their own kind. */
    public int[] equatedLiterals() {
        return top.relation().guaranteed().stream()
                .filter(Condition.Compared.class::isInstance)
                .map(Condition.Compared.class::cast)
                .filter(compared -> compared.equatesLikeLiteral(tokens))
                .mapToInt(compared -> compared.constant().from())
                .distinct()
                .sorted()
                .toArray();
    }

    boolean callsStoredFunction() {
        return !storedFunctions.isEmpty();
    }

    /** How fresh a replica must be, as the tables' and the user's rules say. */
    public ReadMode reads() {
        boolean primary = traits.locking()
                || traits.readsServerState()
                || callsStoredFunction()

                // Writes to the tables behind a view are not recorded under the view's name.
                || names.uses.stream()
                        .anyMatch(use ->
                                Objects.requireNonNull(use.table().schema()).view());
        return primary
                ? ReadMode.PRIMARY
                : names.uses.stream()
                        .map(use -> reads(use.table()))
                        .max(Comparator.naturalOrder())
                        .orElse(ReadMode.PRIMARY);
    }

    private ReadMode reads(LogicalTable table) {
        return Stream.concat(
                        Stream.ofNullable(table.rule().reads()),
                        Stream.ofNullable(context.user().reads()))
                .max(Comparator.naturalOrder())
                .orElse(ReadMode.FRESH);
    }

    /** How a global index can narrow the statement's tables; null if none can. */
    public @Nullable IndexLookup lookup() {
        return IndexLookup.find(this, !(statement instanceof Statement.Read));
    }

    /** Where and how a query runs. */
    public Dispatch dispatch() {
        return dispatch(null);
    }

    /** @param insertedRole the role of a sharded table that is inserted into */
    Dispatch dispatch(Distribution.@Nullable Role insertedRole) {
        List<Edit> edits = new ArrayList<>(Edits.sessionValues(tokens));
        edits.addAll(Renaming.of(tokens, statement, names, withoutAlias()));
        List<Distribution.Role> roles = new ArrayList<>();
        Distribution.Role.Driven driver = null;
        for (TableUse use : names.uses) {
            Distribution.Role role = insertedRole != null && use.equals(inserted) ? insertedRole : role(use);
            roles.add(role);
            if (role instanceof Distribution.Role.Driven driven) {
                driven.lists().forEach(list -> edits.add(new Edit.KeyList(list.list())));
                driver = use.equals(colocation.driver()) ? driven : driver;
            }
        }
        String functionDatabase = functionDatabase(edits);
        boolean listsTargets = statement instanceof Statement.Delete delete
                && !delete.targets().isEmpty();
        return new Dispatch(
                new Edits(tokens, edits, names.labelled),
                new Distribution(
                        roles, driver, home(functionDatabase), driver == null ? Probe.NEVER : Probe.of(top, traits)),
                listsTargets || functionDatabase != null,
                functionDatabase);
    }

    private @Nullable TableUse withoutAlias() {
        return statement instanceof Statement.Delete delete && delete.targets().isEmpty()
                ? top.relation().sources().get(0).use()
                : inserted;
    }

    private Distribution.Role role(TableUse use) {
        if (!use.table().isSharded()) {
            return new Distribution.Role.Whole(use.table());
        }
        ShardPruner pruner = new ShardPruner(use.placement(), KeyFilter.of(use, colocation.factsAbout(use)));
        if (!colocation.isDriven(use)) {
            return new Distribution.Role.Pruned(use.table(), pruner);
        }
        List<KeyFilter.Listed> lists = new ArrayList<>();
        if (use.source().block().equals(top) && colocation.isInStep(use)) {
            addKeyLists(use.source().filters(), use.keyColumns(), lists);
        }
        return new Distribution.Role.Driven(use.table(), pruner, lists);
    }

    private static void addKeyLists(List<Condition> conditions, List<SourceColumn> keys, List<KeyFilter.Listed> lists) {
        for (Condition condition : conditions) {
            if (condition instanceof Condition.Listed listed && keys.contains(listed.column())) {
                lists.add(new KeyFilter.Listed(keys.indexOf(listed.column()), listed.list()));
            } else if (condition instanceof Condition.Either either) {
                either.branches().forEach(branch -> addKeyLists(branch, keys, lists));
            }
        }
    }

    /** The database of the stored functions, which are looked up in the schema of the shard that runs them. */
    private @Nullable String functionDatabase(List<Edit> edits) {
        String common = null;
        for (Expression.Call call : storedFunctions) {
            int first = call.span().from();
            boolean qualified = tokens.is(first + 1, ".");
            String database = Names.database(topology, context, qualified ? tokens.name(first) : null)
                    .name();
            if (common != null && !common.equals(database)) {
                throw ErrorCode.UNSUPPORTED.exception("stored functions of several databases in one statement");
            }
            if (qualified) {
                edits.add(new Edit.LocalSchema(Span.at(first)));
            }
            common = database;
        }
        return common;
    }

    private Shard home(@Nullable String functionDatabase) {
        String database = names.uses.isEmpty()
                ? functionDatabase
                : names.uses.get(0).table().database();
        return database == null
                ? Names.anyShard(topology, context)
                : Names.database(topology, context, database).defaultShard();
    }

    /**
     * The query, ready to be merged from several shards.
     *
     * @throws io.shardline.protocol.SqlException if it is right only where one physical table drives it
     */
    public ScatterSelect scatter() {
        TableUse driver = requireSeparableRows();
        Query.Select select = top.select();
        Facts guaranteed = colocation.guaranteedBy(top);
        refuseIf(tokens.is(0, "DO"), "it is a DO");
        refuseIf(
                !top.windowsAllPartition(columns -> !select.aggregates() && guaranteed.fixes(driver, columns)),
                "a window function is not partitioned by the shard key, or is used with an aggregate");
        return new ScatterSelect(top, driver, guaranteed);
    }

    /** Refuses unless each shard can tell by itself which of its rows match, and their values. Returns the driver. */
    TableUse requireSeparableRows() {
        TableUse driver = colocation.driver();
        if (driver == null) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("no sharded table drives it");
        }
        refuseIf(!traits.assignedVariables().isEmpty(), "it assigns a user variable");
        refuseIf(traits.countsRows(), "it has ROWNUM()");
        refuseIf(names.outerAggregate, "a subquery aggregates columns of an outer query");
        ShardDependence.refuse(top, tokens);
        return driver;
    }

    static void refuseIf(boolean condition, String reason) {
        if (condition) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(reason);
        }
    }
}
