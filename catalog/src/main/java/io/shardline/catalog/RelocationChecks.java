package io.shardline.catalog;

import com.google.common.collect.Maps;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.ServerRule;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.LogicalTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses a move that could not end well, before anything is written. */
final class RelocationChecks {
    private final Survey before;
    private final Survey after;
    private final Servers servers;
    private final Holdings holdings;
    private final boolean readsRows;

    /** @param readsRows whether to make the checks too that read whole tables */
    RelocationChecks(Survey before, Survey after, Servers servers, boolean readsRows) {
        this.before = before;
        this.after = after;
        this.servers = servers;
        this.holdings = before.holdings();
        this.readsRows = readsRows;
    }

    static RulesException refusal(TableName table, String reason) {
        return new RulesException("table " + table + " cannot be resharded: " + reason);
    }

    static void checkServers(Rules from, Rules to, Servers servers) {
        Map<String, ServerSettings> settings = new LinkedHashMap<>();
        for (Link link : servers.ruled()) {
            ServerState state = Objects.requireNonNull(link.state());
            ServerRule old = from.servers().get(link.server());
            if (old != null
                    && state.isBlank()
                    && !Endpoint.allOf(old).stream()
                            .anyMatch(node ->
                                    node.address().equals(link.endpoint().address()))) {
                throw new RulesException(
                        link
                                + " is not the server that has had this name; give a new server a new name, and move its shards to that");
            }
            settings.put(link.server(), state.settings());
        }
        ServerAgreement.objection(settings).ifPresent(objection -> {
            throw new RulesException(objection);
        });
        to.databases().values().forEach(database -> ShardSchemas.check(database, servers));
    }

    /** Whether every table can be served under the new rules, but for those that end as sources of another. */
    void checkFit(Set<TableName> present, Set<TableName> absorbed) throws SQLException {
        Map<TableName, String> withheld = before.misfits();
        Map<TableName, String> unfit = after.misfits();
        for (Map.Entry<TableName, String> table : withheld.entrySet()) {
            if (unfit.containsKey(table.getKey())
                    && !table.getValue().equals(unfit.get(table.getKey()))
                    && !present.contains(table.getKey())) {
                throw refusal(table.getKey(), "the present rules cannot serve it, since " + table.getValue());
            }
        }
        for (Map.Entry<TableName, Finding> entry : Maps.filterKeys(after.findings(), name -> !absorbed.contains(name))
                .entrySet()) {
            TableName name = entry.getKey();
            Finding finding = entry.getValue();
            if (finding instanceof Finding.Unusable unusable
                    && (present.contains(name) || !withheld.containsKey(name))) {
                throw refusal(name, "it does not fit the new rules: " + unusable.reason());
            } else if (finding instanceof Finding.Misplaced misplaced
                    && !present.contains(name)
                    && !withheld.containsKey(name)) {
                throw refusal(name, misplaced.reason());
            } else if (finding instanceof Finding.Unrecorded unrecorded
                    && readsRows
                    && !new Ledger(servers, after).mayRecord(unrecorded.wanted())) {
                FoundTable found = new FoundTable(name, after, servers);
                Optional<String> fault = found.faultOfTables();
                fault = fault.isPresent() ? fault : found.faultOfRows();
                if (fault.isPresent()) {
                    throw refusal(name, fault.get());
                }
            }
        }
        after.objections().forEach((name, objection) -> {
            if (!Objects.equals(
                            name.ruleIn(before.topology().rules()),
                            name.ruleIn(after.topology().rules()))
                    || unfit.containsKey(name)) {
                throw refusal(name, "it does not fit the new rules: " + objection);
            }
        });
    }

    void checkMove(RelocationPlan.Table table) throws SQLException {
        TableName name = table.name();
        Location model = table.holders().get(0);
        if (servers.states().stream()
                .flatMap(state -> state.changes().stream())
                .anyMatch(change -> change.table().equals(name))) {
            throw refusal(name, "a schema change of it is running or unfinished; complete that first");
        }
        for (Location part : table.before().placement().locations()) {
            if (table.placed() && !holdings.exists(part)) {
                throw refusal(name, "its physical table " + part + " does not exist");
            }
            if (holdings.exists(part) && !isLike(holdings, part, model)) {
                throw refusal(name, part + " is defined differently from " + model + "; make them agree");
            }
            if (holdings.hasTriggers(part)) {
                throw refusal(
                        name,
                        "it has a trigger, which would fire again for each row that is copied; drop the trigger, and create it again afterwards");
            }
        }
        checkPlaces(table);
        if (!table.targets().isEmpty()) {
            checkDefinition(table, model);
        }
        if (readsRows && !table.sources().isEmpty()) {
            checkCoverage(table);
        }
    }

    /** Foreign keys are left out, since they are handed over at the cutover. */
    static boolean isLike(Holdings holdings, Location table, Location model) {
        return Relayout.definedAlike(holdings, table, model)
                && indexes(holdings, table).equals(indexes(holdings, model));
    }

    private static List<String> indexes(Holdings holdings, Location table) {
        return holdings.outline(table).orElse(List.of()).stream()
                .filter(TableReading::isIndex)
                .toList();
    }

    /** Rows that lie where the new rules would look by name were probably meant to come along. */
    private void checkPlaces(RelocationPlan.Table table) throws SQLException {
        TableName name = table.name();
        LogicalTable logical = after.table(name);
        Set<Location> own = Set.copyOf(table.before().placement().locations());
        List<Location> others = after.databaseOf(name).ruledTables(logical).stream()
                .map(holdings::locate)
                .filter(place -> holdings.exists(place) && !own.contains(place))
                .toList();
        if (logical.isUnsharded() && !others.isEmpty()) {
            if (!table.view()) {
                throw refusal(name, "its name is taken by " + others.get(0) + "; drop or rename that table");
            }
            return;
        }
        Optional<Location> withRows = new Ledger(servers, before)
                .firstWithRows(others.stream()
                        .filter(place -> holdings.otherOwner(place, name).isEmpty())
                        .toList());
        if (withRows.isPresent()) {
            throw refusal(
                    name,
                    withRows.get() + " has rows that are not known as this table's; name it as a source, or rename it");
        }
    }

    private void checkDefinition(RelocationPlan.Table table, Location model) throws SQLException {
        TableName name = table.name();
        if (servers.states().stream()
                .filter(state -> state.id().equals(model.serverId()))
                .flatMap(state -> Stream.ofNullable(state.schemas().get(model.schema())))
                .anyMatch(schema -> schema.sequences().contains(model.table()))) {
            throw refusal(name, "it is a sequence; drop it, and create it again afterwards");
        }
        TableText text = TableText.read(servers.holding(model), model);
        if (text.keepsHistory()) {
            throw refusal(name, "it has system versioning, and its history cannot be copied");
        }
        for (String check : text.schemaWideChecks()) {
            if (!ConstraintNamer.canBeShared(check, model)
                    && sharesASchema(
                            Stream.concat(table.before().placement().locations().stream(), table.targets().stream()))) {
                throw nameTooLong(name, check);
            }
        }
    }

    static boolean sharesASchema(Stream<Location> tables) {
        Set<Location> schemas = new HashSet<>();
        return !tables.allMatch(table -> schemas.add(table.named("")));
    }

    static RulesException nameTooLong(TableName table, String constraint) {
        return refusal(
                table,
                "two tables of one schema would need the constraint '" + constraint
                        + "', whose name leaves no room to tell them apart; give it one of up to "
                        + ConstraintNamer.LONGEST_SHARED + " characters");
    }

    private void checkCoverage(RelocationPlan.Table table) throws SQLException {
        LogicalTable logical = after.table(table.name());
        Placement placement = logical.placement();
        if (placement == null
                || placement.coversKeysOf(
                        table.placed() ? before.table(table.name()).placement() : null)) {
            return;
        }
        for (Location source : table.sources()) {
            try (Connection connection = servers.named(source.server()).dial()) {
                Optional<StrayRows.Stray> stray =
                        new StrayRows(logical, placement::inGrid).first(connection, source, index -> index >= 0);
                if (stray.isPresent()) {
                    throw refusal(
                            table.name(),
                            "the new rules have no table for the row with "
                                    + stray.get().row() + " in " + source);
                }
            }
        }
    }
}
