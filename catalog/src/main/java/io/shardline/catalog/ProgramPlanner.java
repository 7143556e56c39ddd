package io.shardline.catalog;

import io.shardline.config.RulesException;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.DatabaseObjects;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import io.shardline.routing.view.ViewRemake;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out how views and routines follow a move, or refuses one that would break them. */
final class ProgramPlanner {
    /** The proxy's users are not the servers', so all that it creates is defined by its own account. */
    private static final Pattern DEFINER =
            Pattern.compile("^CREATE DEFINER=.*? (?=PROCEDURE |FUNCTION |AGGREGATE )", Pattern.CASE_INSENSITIVE);

    private final Topology before;
    private final Topology after;
    private final Map<String, DatabaseObjects> objects;
    private final Holdings holdings;
    private final Servers servers;
    private final Set<TableName> moving;
    private final ServerVersion version;

    ProgramPlanner(Survey before, Survey after, Servers servers, Set<TableName> moving) {
        Catalog catalog = before.catalog(before.misfits());
        this.objects = catalog.objects();
        this.before = Topology.tolerating(before.topology().rules(), catalog);
        Catalog next = after.catalog(Map.of());
        this.after = Topology.tolerating(
                after.topology().rules(),
                withPrograms(next, objects, (database, view) -> readsMany(view, after.topology())));
        this.holdings = before.holdings();
        this.servers = servers;
        this.moving = moving;
        this.version = servers.states().get(0).settings().version();
    }

    /**
     * A catalog with the views and routines of another, since the servers' own follow only at the cutover.
     *
     * @param expands given its database, whether a view must be read through its query
     */
    static Catalog withPrograms(
            Catalog catalog, Map<String, DatabaseObjects> originals, BiPredicate<String, View> expands) {
        Map<String, DatabaseObjects> merged = new HashMap<>(catalog.objects());
        merged.replaceAll((name, own) -> {
            DatabaseObjects original = originals.getOrDefault(name, own);
            Map<String, View> views = new HashMap<>(original.views());
            views.replaceAll((same, view) -> expands.test(name, view)
                    ? new View(
                            view.name(),
                            view.query(),
                            view.options(),
                            view.columns(),
                            view.tables(),
                            true,
                            view.problem())
                    : view);
            return new DatabaseObjects(
                    views,
                    original.routines(),
                    own.functionsEverywhere(),
                    own.sequences(),
                    original.triggers(),
                    own.drift(),
                    own.markedNames(),
                    Map.of());
        });
        return new Catalog(
                catalog.tables(),
                catalog.collations(),
                catalog.defaultCollations(),
                catalog.unusable(),
                catalog.completeIndexes(),
                merged,
                catalog.physicalNames());
    }

    private static boolean readsMany(View view, Topology topology) {
        return view.tables().stream()
                .anyMatch(table -> Stream.ofNullable(topology.database(table.database()))
                        .anyMatch(database -> !database.isReserved(table.name())
                                && !database.tableToDrop(table.name()).isUnsharded()));
    }

    /** Whether a view has to be made anew. */
    static boolean follows(String database, View view, Set<TableName> moving) {
        return moving.contains(new TableName(database, view.name()))
                || view.tables().stream()
                        .anyMatch(table -> moving.contains(new TableName(table.database(), table.name())));
    }

    /** Gives a new default shard every routine, and any new shard the functions that all shards have. */
    List<ProgramStatement> routines() throws SQLException {
        List<ProgramStatement> statements = new ArrayList<>();
        for (LogicalDatabase old : before.databases()) {
            LogicalDatabase database = after.database(old.name());
            if (database == null) {
                continue;
            }
            DatabaseObjects own = objects.getOrDefault(old.name(), DatabaseObjects.NONE);
            own.triggers().values().forEach(triggers -> triggers.forEach(trigger -> checkBody(trigger, old, database)));
            for (Routine routine : own.routines()) {
                checkBody(routine, old, database);
                for (Shard shard : database.shards()) {
                    boolean wanted = isCopied(routine, old)
                            ? old.shards().stream().noneMatch(other -> isSamePlace(shard, other))
                            : shard.equals(database.defaultShard()) && !isSamePlace(shard, old.defaultShard());
                    if (wanted) {
                        statements.add(drop(routine, shard));
                        statements.add(copy(routine, old.defaultShard(), shard));
                    }
                }
            }
        }
        return statements;
    }

    private boolean isCopied(Routine routine, LogicalDatabase database) {
        return routine.kind() == Routine.Kind.FUNCTION
                && database.isOnEveryShard(routine.name())
                && RoutineBody.of(routine, database, version).isSelfContained();
    }

    private void checkBody(Routine routine, LogicalDatabase old, LogicalDatabase database) {
        String objection = RoutineBody.of(routine, database, version).shardedTableObjection();
        if (objection != null && RoutineBody.of(routine, old, version).shardedTableObjection() == null) {
            throw new RulesException("the " + routine.kind().name().toLowerCase(Locale.ROOT) + " " + old.name() + "."
                    + routine.name() + " would be refused under the new rules, since " + objection
                    + "; drop or change it first");
        }
    }

    private static ProgramStatement drop(Routine routine, Shard shard) {
        return ProgramStatement.on(
                shard,
                "DROP " + routine.kind() + " IF EXISTS " + SqlText.quoteName(shard.schema()) + "."
                        + SqlText.quoteName(routine.name()));
    }

    private ProgramStatement copy(Routine routine, Shard from, Shard to) throws SQLException {
        Location place = holdings.locate(from, routine.name());
        return servers.holding(place)
                .list(
                        "SHOW CREATE " + routine.kind() + " " + place.sql(),
                        row -> new ProgramStatement(
                                to.server(),
                                to.schema(),
                                row.getString(2),
                                row.getString(5),
                                DEFINER.matcher(row.getString(3)).replaceFirst("CREATE ")))
                .get(0);
    }

    /** Defines views on their tables' new names, and clears a former default shard. */
    List<ProgramStatement> handover() {
        List<ProgramStatement> statements = new ArrayList<>();
        List<ProgramStatement> drops = new ArrayList<>();
        Set<View.Table> seen = new HashSet<>();
        for (LogicalDatabase old : before.databases()) {
            LogicalDatabase database = after.database(old.name());
            DatabaseObjects own = objects.getOrDefault(old.name(), DatabaseObjects.NONE);
            Set<String> views = new TreeSet<>(own.views().keySet());
            views.forEach(view -> remake(new View.Table(old.name(), view), seen, statements));
            Shard home = old.defaultShard();
            if (database != null && !isSamePlace(home, database.defaultShard())) {
                views.forEach(
                        view -> drops.add(ProgramStatement.on(home, "DROP VIEW IF EXISTS " + SqlText.quoteName(view))));
                own.routines().stream()
                        .filter(routine -> !isCopied(routine, old))
                        .forEach(routine -> drops.add(drop(routine, home)));
            }
        }
        statements.addAll(drops);
        return statements;
    }

    /** After the views that it reads. */
    private void remake(View.Table name, Set<View.Table> seen, List<ProgramStatement> statements) {
        LogicalDatabase old = before.database(name.database());
        LogicalDatabase database = after.database(name.database());
        View view = old == null ? null : old.view(name.name());
        if (view == null || database == null || !seen.add(name) || !follows(name.database(), view, moving)) {
            return;
        }
        TableName logical = new TableName(name.database(), name.name());
        List<View.Table> named = ViewRemake.namedBy(view);
        named.forEach(inner -> remake(inner, seen, statements));
        Optional<String> problem = Optional.ofNullable(view.problem());
        if (problem.isEmpty()) {
            try {
                ViewRemake.statements(view, database, after, version)
                        .forEach(sql -> statements.add(ProgramStatement.on(
                                database.defaultShard(), view.options().collation(), sql)));
            } catch (SqlException e) {
                problem = Optional.of(String.valueOf(e.getMessage()));
            }
        }
        if (problem.isPresent()) {
            throw new RulesException(
                    "the view " + logical + " cannot follow its tables: " + problem.get() + "; drop it first");
        }
    }

    private static boolean isSamePlace(Shard one, Shard other) {
        return one.server().equals(other.server()) && one.schema().equals(other.schema());
    }
}
