package io.shardline.routing.view;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Outlines;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets one server check a query on logical tables and work out its columns, by putting one of its own tables in the
 * place of each. The rows of such a query mean nothing.
 */
public final class StandIns {
    private final Function<String, LogicalDatabase> databases;

    /** Gives null for a table of information_schema. */
    private final Function<TableName, @Nullable LogicalTable> tables;

    private final Shard home;
    private final Set<PhysicalTable> used = new LinkedHashSet<>();
    private final List<ShardStatement> preparations = new ArrayList<>();

    public StandIns(Topology topology, PlanContext context, Shard home) {
        this(
                database -> Names.database(topology, context, database),
                name -> Names.inInformationSchema(context, name.database())
                        ? null
                        : TableNames.tableOrView(topology, context, name.database(), name.name()),
                home);
    }

    StandIns(
            Function<String, LogicalDatabase> databases,
            Function<TableName, @Nullable LogicalTable> tables,
            Shard home) {
        this.databases = databases;
        this.tables = tables;
        this.home = home;
    }

    /** Replaces the names of tables and stored functions from a token on. Fails for one that the user cannot reach. */
    public void apply(Tokens tokens, int from, Rewrite sql) {
        Set<List<String>> named = new HashSet<>();
        Set<Integer> tableTokens = new HashSet<>();
        for (TableName name : TableNames.of(tokens)) {
            if (name.from() < from) {
                continue;
            }
            LogicalTable table = tables.apply(name);
            if (table == null) {
                sql.replace(name.from(), name.to(), Names.INFORMATION_SCHEMA + "." + SqlText.quoteName(name.name()));
                continue;
            }
            PhysicalTable standIn = standIn(table, tokens.dialect());
            used.add(standIn);
            byte[] physical = standIn.qualifiedName(tokens.dialect().charset());
            if (standIn.name().equals(table.name())) {
                sql.replace(name.from(), name.to(), physical);
            } else {
                sql.replaceTable(name, physical);
            }
            named.add(List.of(table.database(), table.name()));
            tableTokens.add(name.from());
        }
        sql.dropQualifiers((database, table) -> named.contains(List.of(database, table)));
        for (int i = from; i < tokens.count(); i++) {
            if (tokens.kind(i).isName() && tokens.is(i + 1, ".") && tokens.is(i + 3, "(") && !tableTokens.contains(i)) {
                Shard functions = databases.apply(tokens.name(i)).defaultShard();
                if (!functions.server().equals(home.server())) {
                    throw ErrorCode.UNSUPPORTED.exception("a stored function of another server in a definition");
                }
                sql.replace(i, i + 1, SqlText.quoteName(functions.schema()));
            }
        }
    }

    private PhysicalTable standIn(LogicalTable table, Dialect dialect) {
        PhysicalTable part = table.standIn(home);
        if (part != null) {
            return part;
        }
        PhysicalTable outline = Outlines.of(table, home);
        String create = "CREATE TABLE IF NOT EXISTS " + SqlText.quoteName(outline.name()) + " "
                + Outlines.columns(Objects.requireNonNull(table.schema()));
        preparations.add(new ShardStatement(
                home, create.getBytes(dialect.charset().java()), List.of(outline), ShardStatement.NO_KEY, true));
        return outline;
    }

    /** The statements that must run first. */
    public List<ShardStatement> preparations() {
        return preparations;
    }

    /** The physical tables that the text now names. */
    public List<PhysicalTable> tables() {
        return List.copyOf(used);
    }

    /** The table that a physical one stands for on a shard's server; null if it stands for none. It need not exist. */
    static @Nullable LogicalTable logical(Topology topology, Shard home, String schema, String name) {
        Shard shard = shard(topology, home.server(), schema);
        LogicalDatabase database = shard == null ? null : topology.database(shard.database());
        if (shard == null || database == null) {
            return null;
        }
        if (Outlines.isOutline(name)) {
            return topology.databases().stream()
                    .flatMap(each -> each.visibleTables().stream())
                    .filter(table -> Outlines.of(table, shard).name().equals(name))
                    .findFirst()
                    .orElse(null);
        }
        String stem = shard.logicalName(name);
        if (database.isReserved(stem)) {
            return null;
        }
        LogicalTable table = database.tableToDrop(stem);
        PhysicalTable standIn = table.standIn(table.isBroadcast() ? shard : home);
        return standIn != null
                        && standIn.shard().equals(shard)
                        && standIn.name().equals(name)
                ? table
                : null;
    }

    static @Nullable Shard shard(Topology topology, String server, String schema) {
        return topology.databases().stream()
                .flatMap(database -> database.shards().stream())
                .filter(shard -> shard.server().equals(server) && shard.schema().equals(schema))
                .findFirst()
                .orElse(null);
    }
}
