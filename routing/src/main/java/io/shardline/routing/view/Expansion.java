package io.shardline.routing.view;

import com.google.common.base.Strings;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The views that statements of one shape name, with their queries written for one context. */
final class Expansion {
    private static final int MAX_USES = 2000;
    private static final int MAX_ADDED_LENGTH = 16 << 20;

    private final Topology topology;
    private final PlanContext context;
    private final Map<View.Table, ViewQuery> queries = new HashMap<>();

    /** @param all whether to take those too that a server could read by itself */
    Expansion(Tokens statement, PlanContext context, Topology topology, boolean all) {
        this.topology = topology;
        this.context = context;
        int uses = 0;
        long added = 0;
        for (TableName name : TableNames.of(statement)) {
            LogicalDatabase database = topology.database(databaseOf(name, context));
            View view = database == null ? null : database.view(name.name());
            if (database != null
                    && view != null
                    && (all || view.expanded())
                    && context.temporaryTable(database.name(), view.name()) == null) {
                Names.database(topology, context, database.name());
                requireUsable(view, database);
                added += view.query().length();
                if (++uses > MAX_USES || added > MAX_ADDED_LENGTH) {
                    throw ErrorCode.LIMIT_EXCEEDED.exception(
                            "it names views more than " + MAX_USES + " times, or their queries add up to over 16 MiB");
                }
                queries.computeIfAbsent(
                        new View.Table(database.name(), view.name()), key -> ViewQuery.of(view, context));
            }
        }
    }

    boolean isEmpty() {
        return queries.isEmpty();
    }

    private static String databaseOf(TableName name, PlanContext context) {
        return name.database() != null ? name.database() : Strings.nullToEmpty(context.database());
    }

    private void requireUsable(View view, LogicalDatabase database) {
        if (view.problem() != null) {
            throw ErrorCode.TABLE_UNUSABLE.exception(view.name(), view.problem());
        }
        // Inside a view, a temporary table hides nothing.
        if (view.tables().stream().anyMatch(table -> context.temporaryTable(table.database(), table.name()) != null)) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "the view '" + view.name() + "' while a temporary table has the name of one of its tables");
        }
        boolean tablesExist = view.tables().stream()
                .allMatch(table -> Objects.requireNonNull(topology.database(table.database()))
                                .tableToDrop(table.name())
                                .schema()
                        != null);
        // A server lists no columns for a view that names a column or function which is gone.
        if (!tablesExist || view.columns().isEmpty()) {
            throw ErrorCode.VIEW_INVALID.exception(database.name(), view.name());
        }
    }

    /** Replaces one level of views. */
    Tokens apply(Tokens statement) {
        Rewrite sql = new Rewrite(statement);
        List<TableName> names = TableNames.of(statement);
        TableName target = TableNames.onlyTarget(statement, names);
        sql.dropQualifiers((database, table) -> queries.containsKey(new View.Table(database, table)));
        for (TableName name : names) {
            ViewQuery query = queries.get(new View.Table(databaseOf(name, context), name.name()));
            if (query == null) {
                continue;
            }
            if (name.equals(target)) {
                new ViewWrite(statement, name, query, sql, topology).rewrite();
            } else {
                ViewRead.rewrite(statement, name, query, sql);
            }
        }
        sql.keepLabels(column -> null);
        return sql.toTokens();
    }
}
