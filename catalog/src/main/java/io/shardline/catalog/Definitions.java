package io.shardline.catalog;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.ConstraintNames;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.view.ViewSource;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        Map<Key, Map<ConstraintNames.Marked, String>> markedNames,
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
        Set<String> withPrograms = Maps.filterValues(
                        listings, listing -> !listing.programs().isEmpty())
                .keySet();
        Definitions read = new Definitions(
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                withPrograms.isEmpty() ? Map.of() : Routines.read(jdbc, withPrograms),
                withPrograms.isEmpty() ? NONE.triggers : Routines.triggers(jdbc, withPrograms));
        read.add(jdbc, Selection.allIn(listings.keySet()), listings, earlier);
        return read;
    }

    /** These definitions after a change to some tables that have no triggers. */
    Definitions reread(Jdbc jdbc, Map<String, SchemaListing> listings, Set<Key> changed) throws SQLException {
        Definitions read = replace(jdbc, listings, changed);
        Set<Key> dependants = changed.isEmpty() ? Set.of() : Sets.difference(dependants(changed, read), changed);
        return read.replace(jdbc, listings, dependants);
    }

    /** A view's columns follow its tables', and a foreign key follows a column that is renamed. */
    private Set<Key> dependants(Set<Key> changed, Definitions after) {
        Set<String> lostColumns = new HashSet<>();
        changed.forEach(key -> lostColumns.addAll(Sets.difference(columnNames(key), after.columnNames(key))));
        Set<Key> dependants = new HashSet<>(views.keySet());
        outlines.forEach((key, lines) -> {
            if (lostColumns.stream()
                    .anyMatch(column -> lines.stream().anyMatch(line -> TableReading.refersTo(line, column)))) {
                dependants.add(key);
            }
        });
        return dependants;
    }

    private Set<String> columnNames(Key key) {
        return Stream.ofNullable(tables.get(key))
                .flatMap(table -> table.columns().stream())
                .map(ColumnSchema::name)
                .collect(Collectors.toSet());
    }

    private Definitions replace(Jdbc jdbc, Map<String, SchemaListing> listings, Set<Key> keys) throws SQLException {
        if (keys.isEmpty()) {
            return this;
        }
        Definitions read = new Definitions(
                new HashMap<>(tables),
                new HashMap<>(outlines),
                new HashMap<>(markedNames),
                new HashMap<>(views),
                routines,
                triggers);
        keys.forEach(key -> read.keep(key, NONE));
        for (Selection selection : Selection.of(keys)) {
            read.add(jdbc, selection, listings, this);
        }
        return read;
    }

    private void add(Jdbc jdbc, Selection selection, Map<String, SchemaListing> listings, Definitions earlier)
            throws SQLException {
        Map<Key, Boolean> listed = selection.among(listings);
        if (listed.isEmpty()) {
            return;
        }
        TableReading reading = new TableReading(jdbc, selection);
        Interner<TableSchema> sharedSchemas = Interners.newStrongInterner();
        Interner<List<String>> sharedOutlines = Interners.newStrongInterner();
        for (Map.Entry<Key, Boolean> table : listed.entrySet()) {
            Key key = table.getKey();
            boolean view = table.getValue();
            ViewSource source = view ? source(jdbc, key) : null;
            if (view ? source == null : !reading.has(key)) {
                keep(key, earlier);
                continue;
            }
            tables.put(key, sharedSchemas.intern(reading.schema(key, view)));
            outlines.put(key, sharedOutlines.intern(reading.outline(key)));
            markedNames.put(key, reading.markedNames(key));
            if (source != null) {
                views.put(key, source);
            }
        }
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
