package io.shardline.routing.show;

import io.shardline.config.Access;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SchemaTask;
import io.shardline.routing.schema.Drift;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import io.shardline.routing.view.ViewText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The SHOW statements that the proxy answers from the rules and the catalog. */
final class Reports {
    private Reports() {}

    static Route grants(PlanContext context, Topology topology) {
        UserRule user = context.user();
        String grantee = " TO " + SqlText.quoteName(user.name()) + "@`%`";
        String privileges = user.access() == Access.READ_ONLY ? "SELECT, SHOW VIEW" : "ALL PRIVILEGES";
        List<List<@Nullable String>> rows = new ArrayList<>();
        rows.add(row("GRANT USAGE ON *.*" + grantee));
        topology.databases().stream()
                .filter(database -> user.mayUse(database.name()))
                .forEach(database -> rows.add(
                        row("GRANT " + privileges + " ON " + SqlText.quoteName(database.name()) + ".*" + grantee)));
        return new Route.Rows(List.of("Grants for " + user.name() + "@%"), rows);
    }

    static Route view(View view, LogicalDatabase database, PlanContext context) {
        if (view.problem() != null) {
            throw ErrorCode.TABLE_UNUSABLE.exception(view.name(), view.problem());
        }
        return new Route.Rows(
                List.of("View", "Create View", "character_set_client", "collation_connection"),
                List.of(row(
                        view.name(),
                        ViewText.createStatement(view, database.name(), context),
                        view.options().charset(),
                        view.options().collation())));
    }

    static Route drift(UserRule user) {
        return new Route.Schema(new SchemaTask.Survey(topology -> {
            List<List<@Nullable String>> rows = new ArrayList<>();
            topology.databases().stream()
                    .filter(database -> user.mayUse(database.name()))
                    .forEach(database ->
                            database.drift().values().forEach(drift -> addRows(database.name(), drift, rows)));
            return new SchemaTask.Table(
                    List.of("Database", "Table", "State", "Shards", "Difference", "Statement"), 0, rows);
        }));
    }

    private static void addRows(String database, Drift drift, List<List<@Nullable String>> rows) {
        String state = drift.running() ? "changing" : drift.unfinished() != null ? "unfinished" : "drifted";
        for (Drift.Difference difference : drift.differences()) {
            rows.add(row(
                    database,
                    drift.table(),
                    state,
                    String.join(", ", difference.shards()),
                    difference.description(),
                    drift.unfinished()));
        }
        if (drift.differences().isEmpty()) {
            rows.add(row(database, drift.table(), state, null, null, drift.unfinished()));
        }
    }

    static List<@Nullable String> row(@Nullable String... values) {
        return Arrays.asList(values);
    }
}
