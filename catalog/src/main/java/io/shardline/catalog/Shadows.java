package io.shardline.catalog;

import io.shardline.config.Slice;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Slices;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Creates and drops the tables of a plan. */
final class Shadows {
    private final RelocationPlan plan;
    private final Servers servers;
    private final Holdings holdings;
    private final ConstraintNamer namer;

    /** The shadows by their final names. */
    private final Map<Location, Location> shadows = new HashMap<>();

    Shadows(RelocationPlan plan, Servers servers) {
        this.plan = plan;
        this.servers = servers;
        this.namer = new ConstraintNamer(plan.generation());
        this.holdings = new Holdings(servers);
        plan.tables().forEach(table -> table.targets().forEach(target -> shadows.put(table.finalName(target), target)));
    }

    /** Those that exist are left as they are. */
    void create(List<TableMove> moves) throws SQLException {
        Iterator<TableMove> each = moves.iterator();
        for (RelocationPlan.Table table : plan.tables()) {
            if (!table.view()) {
                create(table, each.next());
            }
        }
    }

    private void create(RelocationPlan.Table table, TableMove move) throws SQLException {
        List<PhysicalTable> parts = move.shadowed().definedTables();
        Slices slices = move.shadowed().slices();
        List<Location> missing = table.targets().stream()
                .filter(target -> !holdings.exists(target))
                .toList();
        if (!missing.isEmpty()) {
            Location model = table.holders().get(0);
            TableText text = TableText.read(servers.holding(model), model);
            for (Location target : missing) {
                Jdbc jdbc = servers.holding(target);
                int index = table.shadowed().placement().locations().indexOf(target);
                // A period's index changes as others come.
                ConstraintNamer.Table names = namer.of(
                        jdbc,
                        target,
                        slices == null || index < slices.width()
                                ? index
                                : parts.get(index).number());
                jdbc.execute("SET SESSION foreign_key_checks = 0");
                text.create(jdbc, target, names, keysOf(table.finalName(target), target, names));
            }
        }
        for (GlobalIndex index : move.indexes()) {
            for (PhysicalTable entries : index.physicalTables()) {
                Location location = holdings.locate(entries);
                if (!holdings.exists(location)) {
                    servers.holding(location).executeVerbatim(index.createStatement(entries));
                }
            }
        }
    }

    /**
     * A key to a table that serves is left to the cutover, since a shadow's lagging rows would stop the application from
     * deleting their parents. So is one that has to wait for its name.
     */
    private List<ForeignKeyPart> keysOf(Location finalName, Location shadow, ConstraintNamer.Table names)
            throws SQLException {
        List<ForeignKeyPart> keys = new ArrayList<>();
        for (ForeignKeyPart key : plan.keys()) {
            Location parent = shadows.get(key.parent());
            if (key.child().equals(finalName)
                    && parent != null
                    && (ConstraintNamer.canBeShared(key.name(), finalName) || names.isFree(key.name()))) {
                keys.add(key.between(shadow, parent));
            }
        }
        return keys;
    }

    /** Like {@link #drop}, also for the periods that a step which was given up has made beside these. */
    static void dropWithPeriods(Link link, List<Location> tables) throws SQLException {
        Set<Location> all = new LinkedHashSet<>(tables);
        Set<Location> serving = serving(link);
        for (Location table : tables) {
            if (table.server().equals(link.server()) && Slice.isUndated(table.table()) && !serving.contains(table)) {
                link
                        .jdbc()
                        .list(
                                "SELECT table_name FROM information_schema.tables WHERE table_schema = ?",
                                row -> row.getString(1),
                                table.schema())
                        .stream()
                        .filter(name -> Objects.equals(Slice.stem(name), Slice.stem(table.table())))
                        .forEach(name -> all.add(table.named(name)));
            }
        }
        drop(link, List.copyOf(all));
    }

    private static Set<Location> serving(Link link) throws SQLException {
        Set<Location> serving = new HashSet<>();
        PlacementRecord.readAll(link.jdbc(), "")
                .forEach(record -> serving.addAll(record.placement().locations()));
        IndexRecord.readAll(link.jdbc()).forEach(index -> serving.addAll(index.locations()));
        return serving;
    }

    /** Drops one server's share of these tables, but for any that its records name, whatever a late caller believes. */
    static void drop(Link link, List<Location> tables) throws SQLException {
        Set<Location> serving = serving(link);
        try (Connection connection = link.dial()) {
            // A large table takes longer than a link waits.
            connection.setNetworkTimeout(Runnable::run, 0);
            Jdbc jdbc = new Jdbc(connection);
            jdbc.execute("SET SESSION foreign_key_checks = 0, lock_wait_timeout = 60");
            for (Location table : tables) {
                if (table.server().equals(link.server()) && !serving.contains(table)) {
                    jdbc.executeVerbatim("DROP TABLE IF EXISTS " + table.sql());
                }
            }
        }
    }
}
