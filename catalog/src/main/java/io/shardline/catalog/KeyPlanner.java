package io.shardline.catalog;

import io.shardline.routing.schema.GenerationNames;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Parentage;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Works out the foreign keys from and to moving tables under the new rules, or refuses those that no shard could enforce. */
final class KeyPlanner {
    private final Survey after;
    private final Servers servers;
    private final Set<TableName> moving;
    private final Map<Location, RelocationPlan.Table> owners = new HashMap<>();
    private final Set<TableName> concerned = new HashSet<>();

    /** @param tables all that exist, whether they move or not */
    KeyPlanner(Survey after, Servers servers, Map<TableName, RelocationPlan.Table> tables, Set<TableName> moving) {
        this.after = after;
        this.servers = servers;
        this.moving = moving;
        tables.values()
                .forEach(table -> table.before().placement().locations().forEach(part -> owners.put(part, table)));
    }

    List<ForeignKeyPart> plan() throws SQLException {
        Map<String, Location> places = new TreeMap<>();
        owners.keySet().forEach(part -> places.putIfAbsent(part.server(), part));
        List<ForeignKeyPart> planned = new ArrayList<>();
        for (Location place : moving.isEmpty() ? List.<Location>of() : places.values()) {
            for (ForeignKeyPart key : ForeignKeyPart.onServerOf(servers.holding(place), place)) {
                RelocationPlan.Table child = owners.get(key.child());
                RelocationPlan.Table parent = owners.get(key.parent());
                RelocationPlan.Table mover = moves(child) ? child : moves(parent) ? parent : null;
                if (mover == null
                        || (child == null
                                && GenerationNames.isMarked(key.child().table()))) {
                    continue;
                }
                if (child == null || parent == null) {
                    throw RelocationChecks.refusal(
                            mover.name(),
                            "the foreign key '" + key.name() + "' links it to "
                                    + (child == null ? key.child() : key.parent())
                                    + ", which is no table of the rules; drop that key");
                }
                if (key.child().equals(child.holders().get(0))) {
                    planned.addAll(carry(key, child, parent));
                }
            }
        }
        return planned;
    }

    private boolean moves(RelocationPlan.@Nullable Table table) {
        return table != null && moving.contains(table.name());
    }

    private List<ForeignKeyPart> carry(ForeignKeyPart key, RelocationPlan.Table child, RelocationPlan.Table parent) {
        String name = ConstraintNamer.on(key.child().named(child.name().table()), key.name(), key.child());
        if (key.cascades()) {
            throw RelocationChecks.refusal(
                    child.name(),
                    "its foreign key '" + name
                            + "' cascades, which changes rows without a trace in the binlog; make it RESTRICT for the move");
        }
        Parentage parentage = new Parentage(
                after.table(child.name()), key.columns(), after.table(parent.name()), key.parentColumns());
        parentage.obstacle(after.databaseOf(child.name())).ifPresent(obstacle -> {
            throw RelocationChecks.refusal(
                    child.name(), "its foreign key '" + name + "' could not be enforced: " + obstacle);
        });
        List<Location> children = child.after().placement().locations();
        if (!ConstraintNamer.canBeShared(name, key.child().named(child.name().table()))
                && RelocationChecks.sharesASchema(children.stream())) {
            throw RelocationChecks.nameTooLong(child.name(), name);
        }
        concerned.add(child.name());
        concerned.add(parent.name());
        return parentage.child().physicalTables().stream()
                .map(part -> key.between(
                        finalName(child, parentage.child(), part),
                        finalName(parent, parentage.parent(), parentage.parentOf(part))))
                .toList();
    }

    private static Location finalName(RelocationPlan.Table table, LogicalTable logical, PhysicalTable part) {
        List<Location> locations = table.after().placement().locations();
        return logical.isSharded()
                ? locations.get(logical.physicalTables().indexOf(part))
                : locations.stream()
                        .filter(copy -> copy.isIn(part.shard()))
                        .findFirst()
                        .orElseThrow();
    }

    /** Whether a table is at either end of a planned key, so that it must be held while the key is handed over. */
    boolean concerns(TableName table) {
        return concerned.contains(table);
    }
}
