package io.shardline.catalog;

import io.shardline.config.BuildName;
import io.shardline.config.DatabaseRule;
import io.shardline.config.DerivedRule;
import io.shardline.config.Rules;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.DerivedRules;
import io.shardline.routing.derived.Reading;
import io.shardline.routing.derived.Units;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the builds of derived tables on the servers, and holds edits of their rules against what is there. */
final class Builds {
    static final String ABANDONED =
            "it is a derived table whose rule has been removed; put the rule back, or DROP TABLE it to discard its rows";

    private static final String TAKEN = "a table of this name exists; drop it first, or choose another name";

    private Builds() {}

    /** Among a database's logical tables, puts the builds that may exist in place of each derived table. */
    static void replaceDerived(Set<String> names, LogicalDatabase database, Holdings holdings) {
        Set<String> derived = database.rule().derived().keySet();
        names.removeIf(name -> derived.contains(name) || (BuildName.numberIn(name) > 0 && database.isReserved(name)));
        for (Shard shard : derived.isEmpty() ? List.<Shard>of() : database.shards()) {
            ServerState state = holdings.stateOf(shard);
            for (String physical : state == null ? Set.<String>of() : state.tablesIn(shard.schema())) {
                int number = BuildName.numberIn(physical);
                if (number > 0) {
                    derived.stream()
                            .map(table -> new BuildName(table, number).toString())
                            .filter(physical::contains)
                            .forEach(names::add);
                }
            }
        }
    }

    /** By derived table that has no rule any more: the physical tables of its builds. */
    static Map<String, List<PhysicalTable>> abandoned(LogicalDatabase database, Holdings holdings) {
        Map<String, List<PhysicalTable>> left = new TreeMap<>();
        holdings.records().forEach((name, copies) -> {
            BuildName build = BuildName.parse(name.table());
            if (build != null && name.database().equals(database.name()) && database.isReserved(name.table())) {
                for (Location location : copies.get(0).placement().locations()) {
                    database.shards().stream()
                            .filter(shard -> location.isIn(shard) && holdings.exists(location))
                            .forEach(shard -> left.computeIfAbsent(build.table(), first -> new ArrayList<>())
                                    .add(new PhysicalTable(shard, location.table(), build.table())));
                }
            }
        });
        return left;
    }

    /** Throws {@link io.shardline.config.RulesException} if a derived table whose rule is new cannot be kept. */
    static void check(Survey survey, @Nullable Rules previous, Servers servers) {
        List<DerivedTable> edited = survey.topology().derivedTables().stream()
                .filter(table -> !table.rule().equals(ruleIn(previous, table)) || isPlacedAnew(table, previous, survey))
                .toList();
        if (edited.isEmpty()) {
            return;
        }
        Topology topology = served(survey);
        DerivedRules.check(topology.rules(), dialect(servers));
        for (DerivedTable table : edited) {
            TableName name = new TableName(table.database(), table.name());
            Holdings holdings = survey.holdings();
            if (!holdings.recordsOf(name).isEmpty()
                    || holdings.exists(holdings.locate(survey.databaseOf(name).defaultShard(), table.name()))) {
                throw DerivedRules.rejection(table, TAKEN);
            }
            // A proxy that starts with no earlier rules must not be kept out by a source that has changed since.
            if ((previous != null || table.builds().isEmpty())
                    && Reading.of(topology, table, dialect(servers)) instanceof Reading.Refused refused) {
                throw DerivedRules.rejection(table, refused.reason());
            }
        }
    }

    /** The rules that a resharding leads to pass no admission, and it would not find these tables under them. */
    static void checkMove(Set<TableName> existing, Rules to) {
        DerivedRules.check(to);
        for (TableName name : existing) {
            DatabaseRule database = to.databases().get(name.database());
            if (database != null && database.derived().containsKey(name.table())) {
                throw RelocationChecks.refusal(name, "the rules make it derived, but " + TAKEN);
            }
            if (database != null && BuildName.parse(name.table()) != null && name.ruleIn(to) == null) {
                throw RelocationChecks.refusal(
                        name, "the rules remove its derived table; do that with `rules apply` first");
            }
        }
    }

    /** What the edit leads to, for the operator. */
    static List<String> effects(Survey survey, @Nullable Rules previous, Servers servers) {
        List<String> effects = new ArrayList<>();
        Topology topology = served(survey);
        for (DerivedTable table : topology.derivedTables()) {
            if (!table.rule().equals(ruleIn(previous, table))) {
                Stream.ofNullable(effect(table, Reading.of(topology, table, dialect(servers))))
                        .forEach(effect -> effects.add("the derived table " + table + " " + effect));
            }
        }
        for (LogicalDatabase database : topology.databases()) {
            DatabaseRule before = previous == null ? null : previous.databases().get(database.name());
            database.abandoned().keySet().stream()
                    .filter(table -> before != null && before.derived().containsKey(table))
                    .forEach(table -> effects.add("the derived table " + database.name() + "." + table
                            + " can no longer be read; its rows stay on the servers until DROP TABLE"));
        }
        return effects;
    }

    private static @Nullable String effect(DerivedTable table, Reading reading) {
        if (!(reading instanceof Definition definition)) {
            return reading instanceof Reading.Waiting waiting ? "waits, since " + waiting.reason() : null;
        }
        DerivedTable.Build serving = table.serving();
        Units units = definition.units();
        String cost = units != null && units.columns().isEmpty()
                ? "; each change recomputes all of it, since it is not grouped by a value of one table that every row has"
                : "";
        return serving == null
                ? "is built" + cost
                : definition.describes(serving) ? null : "is rebuilt beside its present rows, and then swapped" + cost;
    }

    private static Topology served(Survey survey) {
        return survey.topology().next(survey.topology().rules(), survey.catalog(Map.of()));
    }

    private static boolean isPlacedAnew(DerivedTable table, @Nullable Rules previous, Survey survey) {
        TableName name = new TableName(table.database(), table.name());
        return !Objects.equals(
                name.ruleIn(previous), name.ruleIn(survey.topology().rules()));
    }

    private static @Nullable DerivedRule ruleIn(@Nullable Rules rules, DerivedTable table) {
        DatabaseRule database = rules == null ? null : rules.databases().get(table.database());
        return database == null ? null : database.derived().get(table.name());
    }

    private static Dialect dialect(Servers servers) {
        ServerSettings settings = servers.states().get(0).settings();
        return new Dialect(CharacterSet.UTF8MB4, SqlMode.parse(settings.sqlMode()), settings.version());
    }
}
