package io.shardline.catalog;

import io.shardline.routing.schema.ConstraintNames;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Names the foreign keys and checks of new physical tables, where a schema's must differ: as given, or else marked. */
final class ConstraintNamer {
    /** Leaves room in 64 characters for a mark such as {@code $shard1234g123}. */
    static final int LONGEST_SHARED = 50;

    private static final String NAMES = "SELECT constraint_name FROM information_schema.table_constraints"
            + " WHERE table_schema = ? AND constraint_type IN ('FOREIGN KEY', ?)";

    private final long generation;

    /** By schema, in lower case. */
    private final Map<Location, Set<String>> taken = new HashMap<>();

    ConstraintNamer(long generation) {
        this.generation = generation;
    }

    /** The name, without a mark, that a constraint of one physical table has on another. */
    static String on(Location table, String name, Location model) {
        return ConstraintNames.following(ConstraintNames.withoutCopyMark(name), model.table(), table.table());
    }

    /** Whether two tables of a schema can have a constraint that clients know by this name. */
    static boolean canBeShared(String name, Location table) {
        return name.length() <= LONGEST_SHARED
                || !ConstraintNames.following(name, table.table(), "").equals(name);
    }

    /** The namer for one table. */
    final class Table {
        private final Jdbc jdbc;
        private final Location table;
        private final int index;

        private Table(Jdbc jdbc, Location table, int index) {
            this.jdbc = jdbc;
            this.table = table;
            this.index = index;
        }

        boolean isFree(String name) throws SQLException {
            return !taken().contains(name.toLowerCase(Locale.ROOT));
        }

        String name(String wanted) throws SQLException {
            return taken().add(wanted.toLowerCase(Locale.ROOT))
                    ? wanted
                    : ConstraintNames.marked(wanted, index, generation);
        }

        private Set<String> taken() throws SQLException {
            Set<String> names = taken.get(table.named(""));
            if (names == null) {
                names = new HashSet<>(jdbc.list(
                        NAMES,
                        row -> row.getString(1).toLowerCase(Locale.ROOT),
                        table.schema(),
                        jdbc.version().mariaDb() ? "" : "CHECK"));
                taken.put(table.named(""), names);
            }
            return names;
        }
    }

    /** @param index of the table among those of its logical one */
    Table of(Jdbc jdbc, Location table, int index) {
        return new Table(jdbc, table, index);
    }
}
