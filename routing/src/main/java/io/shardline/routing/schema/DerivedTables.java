package io.shardline.routing.schema;

import io.shardline.config.BuildName;
import io.shardline.config.DatabaseRule;
import io.shardline.config.TableRule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The derived tables of one database. */
final class DerivedTables {
    private final Map<String, DerivedTable> byName = new LinkedHashMap<>();
    private final Map<String, LogicalTable> served = new LinkedHashMap<>();

    DerivedTables(DatabaseRule database, Collection<LogicalTable> tables) {
        database.derived().forEach((name, rule) -> {
            List<DerivedTable.Build> builds = new ArrayList<>();
            for (LogicalTable table : tables) {
                BuildName build = BuildName.parse(table.name());
                if (build != null && build.table().equals(name)) {
                    builds.add(new DerivedTable.Build(
                            build.number(),
                            table,
                            Objects.requireNonNull(table.schema()).mark()));
                }
            }
            builds.sort(Comparator.comparingInt(DerivedTable.Build::number));
            DerivedTable derived = new DerivedTable(database.name(), rule, List.copyOf(builds));
            byName.put(name, derived);
            Stream.ofNullable(derived.serving())
                    .forEach(build -> served.put(name, new LogicalTable(build.table(), name)));
        });
    }

    /** The database's rules for tables, with one for each of its existing builds in place of a derived table's. */
    static Map<String, TableRule> withBuilds(DatabaseRule database, Set<String> existing) {
        Map<String, TableRule> rules = new LinkedHashMap<>(database.tables());
        rules.keySet().removeAll(database.derived().keySet());
        existing.stream()
                .filter(name -> BuildName.numberIn(name) > 0)
                .flatMap(name -> Stream.ofNullable(database.ruleOf(name)))
                .forEach(rule -> rules.put(rule.name(), rule));
        return rules;
    }

    @Nullable
    DerivedTable get(String name) {
        return byName.get(name);
    }

    Collection<DerivedTable> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    /** Null unless it has a complete build. */
    @Nullable
    LogicalTable served(String name) {
        return served.get(name);
    }

    Collection<LogicalTable> inPlaceOfBuilds(Collection<LogicalTable> tables) {
        return byName.isEmpty()
                ? tables
                : Stream.concat(
                                tables.stream().filter(table -> BuildName.numberIn(table.name()) == 0),
                                served.values().stream())
                        .sorted(Comparator.comparing(LogicalTable::name))
                        .toList();
    }
}
