package io.shardline.routing.schema;

import com.google.common.collect.Sets;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.routing.placement.Collation;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules applied to the tables that exist. A statement runs under one. */
public final class Topology {
    private final Rules rules;
    private final Map<String, LogicalDatabase> databases = new LinkedHashMap<>();

    private Topology(Rules rules, Catalog catalog, Map<String, LogicalDatabase> earlier) {
        this.rules = rules;
        rules.databases()
                .forEach((name, rule) -> databases.put(name, new LogicalDatabase(rule, catalog, earlier.get(name))));
    }

    /** Throws {@link RulesException} where a rule does not fit an existing table. */
    public static Topology build(Rules rules, Catalog catalog) {
        Topology topology = new Topology(rules, catalog, Map.of());
        for (LogicalDatabase database : topology.databases()) {
            for (LogicalTable table : database.tables()) {
                if (table.problem() != null
                        && !catalog.unusable()
                                .getOrDefault(database.name(), Map.of())
                                .containsKey(table.name())) {
                    throw new RulesException("Table '" + table + "' does not fit its rule: " + table.problem());
                }
            }
        }
        return topology;
    }

    /** Like {@link #build}, but a table that does not fit its rule fails only the statements that use it. */
    public static Topology tolerating(Rules rules, Catalog catalog) {
        return new Topology(rules, catalog, Map.of());
    }

    /** The same as {@link #tolerating}, but shares with this topology the tables that it would build alike. */
    public Topology next(Rules nextRules, Catalog catalog) {
        return new Topology(nextRules, catalog, databases);
    }

    /** The collations whose weights a catalog of these tables must hold. */
    public Set<String> keyCollations(Map<String, Map<String, TableSchema>> tables) {
        Set<String> names = new TreeSet<>();
        for (LogicalDatabase database : databases()) {
            for (Map.Entry<String, TableSchema> table :
                    tables.getOrDefault(database.name(), Map.of()).entrySet()) {
                TableSchema schema = table.getValue();
                for (String name : database.comparedColumns(table.getKey(), schema)) {
                    ColumnSchema column = schema.column(name);
                    String collation = column == null ? null : column.collation();
                    if (collation != null && Collation.isSupported(collation)) {
                        names.add(collation);
                    }
                }
            }
        }
        return names;
    }

    public Rules rules() {
        return rules;
    }

    public @Nullable LogicalDatabase database(String name) {
        return databases.get(name);
    }

    public Collection<LogicalDatabase> databases() {
        return Collections.unmodifiableCollection(databases.values());
    }

    /** Those that the rules split by date, whether or not they have been created. */
    public List<LogicalTable> splitTables() {
        return databases.values().stream()
                .flatMap(database -> database.tables().stream())
                .filter(table -> table.slices() != null)
                .toList();
    }

    public List<DerivedTable> derivedTables() {
        return databases.values().stream()
                .flatMap(database -> database.derivedTables().stream())
                .toList();
    }

    /** The physical tables that clients read for derived tables, and did not under an earlier topology. */
    public Set<PhysicalTable> buildsServedSince(@Nullable Topology earlier) {
        Set<PhysicalTable> served = derivedTables().stream()
                .flatMap(table -> Stream.ofNullable(table.serving()))
                .flatMap(build -> build.table().physicalTables().stream())
                .collect(Collectors.toSet());
        return earlier == null ? served : Set.copyOf(Sets.difference(served, earlier.buildsServedSince(null)));
    }
}
