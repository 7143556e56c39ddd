package io.shardline.routing.metadata;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.Topology;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement that reads information_schema, alone or together with other tables. */
public final class MetadataPlan implements Plan {
    private static final int MAX_TABLES = 61;

    private final Topology topology;

    private MetadataPlan(Topology topology) {
        this.topology = topology;
    }

    /** Null if the statement names no table of information_schema. */
    public static @Nullable Plan of(Tokens statement, PlanContext context, Topology topology) {
        boolean possible = Names.inInformationSchema(context, null)
                || IntStream.range(0, statement.count())
                        .anyMatch(
                                i -> statement.is(i + 1, ".") && Names.inInformationSchema(context, statement.name(i)));
        List<TableName> names = possible ? systemTables(statement, context) : List.of();
        if (names.size() > MAX_TABLES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("it reads information_schema more than " + MAX_TABLES + " times");
        }
        if (!names.isEmpty() && names.get(0).equals(TableNames.onlyTarget(statement, TableNames.of(statement)))) {
            throw ErrorCode.DATABASE_ACCESS_DENIED.exception(context.user().name(), Names.INFORMATION_SCHEMA);
        }
        names.forEach(name -> SystemTable.named(name.name()));
        return names.isEmpty() ? null : new MetadataPlan(topology);
    }

    private static List<TableName> systemTables(Tokens statement, PlanContext context) {
        return TableNames.of(statement).stream()
                .filter(name -> Names.inInformationSchema(context, name.database()))
                .toList();
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        return new Binding(statement, session.context()).next();
    }

    /** A server's own tables have the same columns, and preparing a statement reads none of their rows. */
    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        List<TableName> names = systemTables(statement, session.context());
        if (names.size() < TableNames.of(statement).size()) {
            return null;
        }
        Rewrite sql = new Rewrite(statement);
        names.forEach(name -> sql.replace(
                name.from(), name.to(), Names.INFORMATION_SCHEMA + "." + statement.source(name.to() - 1, name.to())));
        sql.keepLabels(column -> null);
        return new ShardStatement(
                Names.anyShard(topology, session.context()),
                sql.bytes(0, statement.count()),
                List.of(),
                ShardStatement.NO_KEY,
                false);
    }

    /** One execution, which fetches one table after another. */
    private final class Binding {
        private final Tokens tokens;
        private final PlanContext context;
        private final Iterator<TableName> names;
        private final Rewrite sql;
        private final Set<String> mentioned = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        private final NavigableMap<String, String> columnNames = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        private boolean everyColumn;

        Binding(Tokens tokens, PlanContext context) {
            this.tokens = tokens;
            this.context = context;
            this.names = systemTables(tokens, context).iterator();
            this.sql = new Rewrite(tokens);
            for (int i = 0; i < tokens.count(); i++) {
                everyColumn |= (tokens.is(i, "*") && !tokens.is(i - 1, "(")) || tokens.is(i, "NATURAL");
                if (tokens.kind(i).isName()) {
                    mentioned.add(tokens.name(i));
                }
            }
        }

        private boolean wants(String column) {
            return everyColumn || mentioned.contains(column);
        }

        Route next() {
            if (!names.hasNext()) {
                sql.dropQualifiers((database, table) -> Names.inInformationSchema(context, database));
                // MariaDB labels such a column as it was typed, and MySQL as it is defined.
                sql.keepLabels(typed -> context.dialect().version().mariaDb() && columnNames.containsKey(typed)
                        ? typed
                        : columnNames.get(typed));
                return new Route.Instead(sql.toTokens());
            }
            TableName name = names.next();
            SystemTable table = SystemTable.named(name.name());
            LogicalRows rows = new LogicalRows(
                    table, new NameFilter(tokens, name, context.database()), this::wants, context, topology);
            return new Route.Stored(
                    rows.read(),
                    "give these rows of " + table + " logical names, and put them in the statement",
                    fetched -> {
                        List<ColumnDefinition> all = LogicalRows.columns(fetched);
                        List<ColumnDefinition> wanted = all.stream()
                                .filter(column -> wants(InlineRows.nameOf(column)))
                                .toList();
                        wanted.stream().map(InlineRows::nameOf).forEach(column -> columnNames.put(column, column));
                        String derived = InlineRows.derivedTable(
                                wanted.isEmpty() ? all.subList(0, 1) : wanted, rows.renamed(fetched), tokens.dialect());
                        sql.replaceTable(name, derived.getBytes(StandardCharsets.US_ASCII));
                        return next();
                    });
        }
    }
}
