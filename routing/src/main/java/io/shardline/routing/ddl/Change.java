package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One schema change: the tables that it names, and its text for each physical table. */
final class Change {
    /** A name in the statement, and what it stands for when a given physical table is changed. */
    private record Mention(TableName name, UnaryOperator<PhysicalTable> physical) {}

    private final Tokens tokens;
    private final SessionView session;
    private final Topology topology;
    private final List<Mention> mentions = new ArrayList<>();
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

    /** A table that the statement changes, and that need not exist. */
    LogicalTable resolve(TableName name) {
        LogicalTable table = databaseOf(name).table(name.name());
        changed.add(table.name());
        mention(name, table.isUnsharded() ? any -> table.physicalTables().get(0) : same -> same);
        return table;
    }

    LogicalTable existing(TableName name) {
        Names.existing(topology, context(), name.database(), name.name());
        return resolve(name);
    }

    /** A table that the statement makes. */
    LogicalTable created(TableName name) {
        if (databaseOf(name).isReserved(name.name())) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    name.name(), "a table in the rules uses that name, or one that differs only in case");
        }
        return resolve(name);
    }

    void rename(LogicalTable from, TableName to) {
        for (LogicalTable table : List.of(from, created(to))) {
            if (databaseOf(table).rule().tables().containsKey(table.name())) {
                throw ErrorCode.UNSAFE_DDL.exception(
                        from.name(), "the rule for '" + table.name() + "' goes by its name, so it cannot be renamed");
            }
        }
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
        mentions.add(new Mention(name, physical));
    }

    /** The statement for each physical table of this one. */
    Route.Ddl everywhere(LogicalTable table) {
        mentions.sort(Comparator.comparingInt(mention -> mention.name().from()));
        return new Route.Ddl(
                table.database(),
                List.copyOf(changed),
                Stream.concat(table.physicalTables().stream().map(this::statement), following.stream())
                        .toList(),
                needsEmptyTable,
                List.of());
    }

    private ShardStatement statement(PhysicalTable target) {
        Splice sql = newText();
        Set<PhysicalTable> named = new LinkedHashSet<>();
        int copied = 0;
        for (Mention mention : mentions) {
            PhysicalTable physical = mention.physical().apply(target);
            named.add(physical);
            sql.verbatim(copied, mention.name().from()).table(physical);
            copied = mention.name().to();
        }
        sql.verbatim(copied, tokens.count());
        return new ShardStatement(target.shard(), sql.toBytes(), List.copyOf(named), ShardStatement.NO_KEY, true);
    }
}
