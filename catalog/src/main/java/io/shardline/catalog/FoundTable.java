package io.shardline.catalog;

import io.shardline.config.TableGrid;
import io.shardline.config.TableRule;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A sharded or broadcast table that has rows and no record, and the checks that it must pass to be served in place. */
final class FoundTable {
    private static final String FOUND = "it has rows but no recorded placement, and ";

    private final LogicalTable table;
    private final List<Location> locations;
    private final Survey survey;
    private final Servers servers;

    /** Of the tables that exist. */
    private final Map<Location, Link> links = new LinkedHashMap<>();

    FoundTable(TableName name, Survey survey, Servers servers) {
        this.table = survey.table(name);
        this.survey = survey;
        this.servers = servers;
        this.locations =
                table.physicalTables().stream().map(survey.holdings()::locate).toList();
        locations.stream()
                .filter(survey.holdings()::exists)
                .forEach(location -> links.put(location, servers.named(location.server())));
    }

    /** Why these are not all the physical tables of one table. Quick. */
    Optional<String> faultOfTables() throws SQLException {
        // A server that is down leaves the question open.
        servers.holders(locations);
        Holdings holdings = survey.holdings();
        for (int index = 0; index < locations.size(); index++) {
            Location location = locations.get(index);
            if (!holdings.exists(location)) {
                if (!isComingPeriod(index)) {
                    return Optional.of(FOUND + "its physical table " + location
                            + " does not exist; check the layout's shards and 'table-names'");
                }
            } else if (!Relayout.definedAlike(holdings, locations.get(0), location)) {
                return Optional.of(
                        FOUND + location + " is defined differently from " + locations.get(0) + "; make them agree");
            }
        }
        return new Ledger(servers, survey)
                .firstWithRows(namesakes())
                .map(
                        other -> FOUND + other
                                + ", which has rows and is named like its physical tables, is not in its layout; correct the layout, or rename that table");
    }

    /** An application makes the tables of periods only as they come, so those after its last are made here. */
    private boolean isComingPeriod(int index) {
        if (!(table.rule() instanceof TableRule.Sharded rule)) {
            return false;
        }
        TableGrid grid = gridOf(rule);
        LocalDate period = grid.periodOf(index);
        return period != null
                && index > 0
                && survey.holdings().outline(locations.get(0)).orElse(List.of()).stream()
                        .noneMatch(TableReading::isForeignKey)
                && IntStream.range(0, locations.size())
                        .filter(other -> links.containsKey(locations.get(other)))
                        .allMatch(other ->
                                Objects.requireNonNull(grid.periodOf(other)).isBefore(period));
    }

    private TableGrid gridOf(TableRule.Sharded rule) {
        return new TableGrid(survey.databaseOf(TableName.of(table)).rule().layout(rule.layout()));
    }

    /** The rows of half of the tables can all lie right under a layout of half the size, so the rest is looked for. */
    private List<Location> namesakes() {
        if (!(table.rule() instanceof TableRule.Sharded rule)) {
            return List.of();
        }
        Pattern like = gridOf(rule).namesLike(table.name());
        Holdings holdings = survey.holdings();
        LogicalDatabase database = survey.databaseOf(TableName.of(table));
        Set<Location> own = Set.copyOf(locations);
        return database.shards().stream()
                .flatMap(shard -> Stream.ofNullable(holdings.stateOf(shard))
                        .flatMap(
                                state -> state.tablesIn(shard.schema()).stream().sorted())
                        .filter(name -> like.matcher(name).matches())
                        .filter(name -> shard.logicalName(name).equals(table.name())
                                || !(database.isReserved(name)
                                        || database.rule().tables().containsKey(name)))
                        .map(name -> holdings.locate(shard, name)))
                .filter(location -> !own.contains(location))
                .toList();
    }

    /** Names a row that is not where the rules say. It reads every row on connections of its own, in any thread. */
    Optional<String> faultOfRows() throws SQLException {
        Set<String> digests = new HashSet<>();
        for (Map.Entry<Location, Link> part : links.entrySet()) {
            Location location = part.getKey();
            try (Connection connection = part.getValue().dial()) {
                connection.setNetworkTimeout(Runnable::run, 0);
                Optional<String> fault = table.isSharded()
                        ? strayRow(connection, location)
                        : digests.add(digest(connection, location)) && digests.size() > 1
                                ? Optional.of("its copy " + location + " differs from " + locations.get(0)
                                        + "; make them agree, as with `shardline verify --repair`")
                                : Optional.empty();
                if (fault.isPresent()) {
                    return fault.map(reason -> FOUND + reason);
                }
            }
        }
        return Optional.empty();
    }

    private Optional<String> strayRow(Connection connection, Location location) throws SQLException {
        int index = locations.indexOf(location);
        return new StrayRows(table)
                .first(connection, location, belongs -> belongs == index)
                .map(stray -> "the row with " + stray.row() + " lies in " + location + ", but its rule "
                        + (stray.table() < 0
                                ? "has no table for it"
                                : "looks for it in " + locations.get(stray.table()))
                        + "; correct the rule or the row, or give its tables to `shardline reshard run` as sources");
    }

    private String digest(Connection connection, Location copy) throws SQLException {
        String row = Objects.requireNonNull(table.schema()).columns().stream()
                .map(column -> "IFNULL(SHA2(" + SqlText.quoteName(column.name())
                        // A FLOAT's own text has only six digits.
                        + (column.dataType().equals("float") ? " + 0e0" : "") + ", 256), '-')")
                .collect(Collectors.joining(", ", "SHA2(CONCAT(", "), 256)"));
        return new Jdbc(connection)
                .list(
                        "SELECT CONCAT_WS(' ', COUNT(*), SUM(CAST(CONV(LEFT(" + row
                                + ", 16), 16, 10) AS UNSIGNED))) FROM " + copy.sql(),
                        result -> result.getString(1))
                .get(0);
    }
}
