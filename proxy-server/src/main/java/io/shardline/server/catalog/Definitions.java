package io.shardline.server.catalog;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.SetMultimap;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ConstraintNames;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.view.ViewSource;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The definitions of all that lies in some schemas of one server.
 *
 * @param outlines what all physical tables of a logical one must agree in, as lines that name no table
 * @param routines by schema
 */
record Definitions(
        Map<Key, TableSchema> tables,
        Map<Key, List<String>> outlines,
        Map<Key, Set<ConstraintNames.Marked>> markedNames,
        Map<Key, ViewSource> views,
        Map<String, List<Routine>> routines,
        SetMultimap<Key, Routine> triggers) {
    static final Definitions NONE =
            new Definitions(Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), HashMultimap.create());

    /** A physical table within one server. */
    record Key(String schema, String table) {
        /** From a row's first two columns. */
        static Key of(ResultSet row) throws SQLException {
            return new Key(row.getString(1), row.getString(2));
        }
    }

    /** MariaDB leaves out the columns of a table that is being altered; such a table keeps its earlier definition. */
    static Definitions read(Jdbc jdbc, Map<String, SchemaListing> listings, Definitions earlier) throws SQLException {
        if (listings.isEmpty()) {
            return NONE;
        }
        TableReading reading = new TableReading(jdbc, listings.keySet());
        Definitions read = new Definitions(
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                Routines.read(jdbc, listings.keySet()),
                Routines.triggers(jdbc, listings.keySet()));
        Interner<TableSchema> schemas = Interners.newStrongInterner();
        Interner<List<String>> outlines = Interners.newStrongInterner();
        for (Map.Entry<String, SchemaListing> listing : listings.entrySet()) {
            for (Map.Entry<String, Boolean> table :
                    listing.getValue().viewsByName().entrySet()) {
                Key key = new Key(listing.getKey(), table.getKey());
                boolean view = table.getValue();
                ViewSource source = view ? source(jdbc, key) : null;
                if (view ? source == null : !reading.has(key)) {
                    read.keep(key, earlier);
                    continue;
                }
                read.tables.put(key, schemas.intern(reading.schema(key, view)));
                read.outlines.put(key, outlines.intern(reading.outline(key)));
                read.markedNames.put(key, reading.markedNames(key));
                if (source != null) {
                    read.views.put(key, source);
                }
            }
        }
        return read;
    }

    private void keep(Key key, Definitions earlier) {
        tables.compute(key, (same, none) -> earlier.tables.get(key));
        outlines.compute(key, (same, none) -> earlier.outlines.get(key));
        markedNames.compute(key, (same, none) -> earlier.markedNames.get(key));
        views.compute(key, (same, none) -> earlier.views.get(key));
    }

    /** information_schema.VIEWS will not do, as it drops introducers and mangles some characters. */
    private static @Nullable ViewSource source(Jdbc jdbc, Key view) throws SQLException {
        try {
            return jdbc.list(
                            "SHOW CREATE VIEW " + SqlText.quoteName(view.schema()) + "."
                                    + SqlText.quoteName(view.table()),
                            row -> new ViewSource(
                                    new String(row.getBytes(2), StandardCharsets.ISO_8859_1),
                                    row.getString(3),
                                    row.getString(4)))
                    .get(0);
        } catch (SQLException e) {
            if (e instanceof SQLNonTransientConnectionException) {
                throw e;
            }
            // It is locked, or has just been dropped.
            return null;
        }
    }
}
