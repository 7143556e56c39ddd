package io.shardline.routing.ddl;

import io.shardline.config.TableRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.derived.Dependants;
import io.shardline.routing.index.Entries;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.Drift;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One schema change: the tables that it names, and its text for each physical table. */
final class Change {

    private final Tokens tokens;
    private final SessionView session;
    private final Topology topology;

    /** What each name in the statement stands for when a given physical table is changed. */
    private final Map<TableName, UnaryOperator<PhysicalTable>> mentions = new LinkedHashMap<>();

    /** By token: what the name of a constraint or an index is on a given physical table. */
    private final Map<Integer, Function<PhysicalTable, String>> constraintNames = new HashMap<>();

    private final Set<String> changed = new LinkedHashSet<>();
    private final Set<String> databases = new LinkedHashSet<>();
    private final List<ShardStatement> following = new ArrayList<>();
    private boolean needsEmptyTable;

    Change(Tokens tokens, SessionView session, Topology topology) {
        this.tokens = tokens;
        this.session = session;
        this.topology = topology;
    }

    Topology topology() {
        return topology;
    }

    Tokens tokens() {
        return tokens;
    }

    SessionView session() {
        return session;
    }

    /** Whether it is a CREATE that neither replaces nor tolerates what exists. */
    boolean isPlainCreate() {
        return tokens.is(0, "CREATE") && !tokens.is(1, "OR");
    }

    PlanContext context() {
        return session.context();
    }

    Splice newText() {
        return new Splice(tokens, session);
    }

    LogicalDatabase databaseOf(LogicalTable table) {
        return Names.database(topology, context(), table.database());
    }

    /** The database of a table that the statement changes. */
    LogicalDatabase databaseOf(TableName name) {
        LogicalDatabase database = Names.database(topology, context(), name.database());
        databases.add(database.name());
        if (databases.size() > 1) {
            throw ErrorCode.UNSUPPORTED.exception("changing tables of several databases in one statement");
        }
        return database;
    }

    /** Like {@link #databaseOf(TableName)}, for the name of a table rather than of a stored program. */
    LogicalDatabase databaseOfTable(TableName name) {
        LogicalDatabase database = databaseOf(name);
        Names.requireNotDerived(database, name.name());
        return database;
    }

    /** The derived tables that read a table. */
    Dependants dependants(LogicalTable table) {
        return new Dependants(topology, table, tokens.dialect());
    }

    /** A table that the statement changes, and that need not exist. */
    LogicalTable resolve(TableName name) {
        return changing(name, databaseOfTable(name).tableOrView(name.name()));
    }

    /** A table that an unfinished TRUNCATE keeps from being served can still be truncated. */
    LogicalTable truncated(TableName name) {
        Drift drift = databaseOf(name).drift().get(name.name());
        return drift != null && drift.isHalfTruncated()
                ? changing(name, databaseOf(name).tableToDrop(name.name()))
                : existing(name);
    }

    private LogicalTable changing(TableName name, LogicalTable table) {
        changed.add(table.name());
        mention(name, table.isUnsharded() ? any -> table.physicalTables().get(0) : same -> same);
        return table;
    }

    LogicalTable existing(TableName name) {
        LogicalTable table = resolve(name);
        if (table.schema() == null) {
            throw ErrorCode.NO_SUCH_TABLE.exception(table.database(), name.name());
        }
        return table;
    }

    /** A table that the statement makes. */
    LogicalTable created(TableName name) {
        if (databaseOf(name).isReserved(name.name())) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    name.name(), "a table in the rules uses that name, or one that differs only in case");
        }
        return resolve(name);
    }

    /** @param alone whether the statement does nothing else, as a RENAME of one table */
    void rename(LogicalTable from, TableName name, boolean alone) {
        LogicalTable to = created(name);
        dependants(from).requireNone();
        if (from.isUnsharded()
                && to.isUnsharded()
                && from.rule().ids() == to.rule().ids()) {
            return;
        }
        if (to.schema() != null && !databaseOf(to).drift().containsKey(to.name()) && alone) {
            throw ErrorCode.TABLE_EXISTS.exception(to.name());
        }
        String obstacle = !placement(from.rule()).equals(placement(to.rule()))
                ? "the rules do not place '" + to.name() + "' in the same way"
                : from.slices() != null || to.slices() != null
                        ? "the periods of a split table go by its name"
                        : !from.indexes().isEmpty()
                                ? "its global indexes go by its name"
                                : !alone
                                        ? "the shards could not do that at one moment; use a RENAME TABLE for each table"
                                        : null;
        if (obstacle != null) {
            throw ErrorCode.UNSAFE_DDL.exception(from.name(), "it cannot be renamed, since " + obstacle);
        }
        mention(name, source -> to.physicalTables().get(from.physicalTables().indexOf(source)));
    }

    /** All of a rule but its name and its reads. */
    private static List<@Nullable Object> placement(TableRule rule) {
        return rule instanceof TableRule.Sharded own
                ? Arrays.asList(
                        own.ids(), own.layout(), own.key(), own.tableKey(), own.salt(), own.indexes(), own.trusted())
                : Arrays.asList(rule.ids(), rule.getClass());
    }

    /** A new global index starts empty, so its table must be. */
    void requireEmptyTable() {
        needsEmptyTable = true;
    }

    /** Adds a statement on an entry table, after those on the table itself. */
    void follow(PhysicalTable table, String sql) {
        following.add(Entries.statement(table, sql, ShardStatement.NO_KEY, tokens.dialect()));
    }

    void mention(TableName name, UnaryOperator<PhysicalTable> physical) {
        mentions.put(name, physical);
    }

    void nameConstraint(int token, Function<PhysicalTable, String> physical) {
        constraintNames.put(token, physical);
    }

    /** The statement for each physical table of this one. */
    Route.Ddl everywhere(LogicalTable table) {

        return new Route.Ddl(
                table.database(),
                List.copyOf(changed),
                Stream.concat(table.definedTables().stream().map(target -> statement(target)), following.stream())
                        .toList(),
                needsEmptyTable,
                List.of());
    }

    private ShardStatement statement(PhysicalTable target) {
        Rewrite sql = new Rewrite(tokens);
        Set<PhysicalTable> named = new LinkedHashSet<>();
        mentions.forEach((name, meaning) -> {
            PhysicalTable physical = meaning.apply(target);
            named.add(physical);
            sql.replace(
                    name.from(),
                    name.to(),
                    physical.qualifiedName(tokens.dialect().charset()));
        });
        constraintNames.forEach((token, meaning) -> {
            String name = meaning.apply(target);
            if (!name.equals(tokens.name(token))) {
                sql.replace(token, token + 1, SqlText.quoteName(name));
            }
        });
        return new ShardStatement(
                target.shard(), sql.bytes(0, tokens.count()), List.copyOf(named), ShardStatement.NO_KEY, true);
    }
}
