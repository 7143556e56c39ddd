package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** For commands: the tables as a proxy would serve them, read without writing anything. */
public final class LiveCatalog {
    private LiveCatalog() {}

    /**
     * A table that lies elsewhere than the rules say has a {@linkplain LogicalTable#problem problem}. One that has no
     * recorded placement has none, so that its rows can be checked.
     */
    public static Topology topology(Rules rules) throws SQLException {
        try (Observation observation = new Observation(List.of(rules), Dialer.DIRECT)) {
            observation.read();
            Survey survey = observation.survey(rules, Map.of(), false);
            return Topology.tolerating(rules, survey.catalog(survey.misfits()));
        }
    }

    /** Whether a server's record of a table names the physical tables that it has here. */
    public static boolean isRecordedAs(Jdbc server, LogicalTable table) throws SQLException {
        List<String> names =
                table.definedTables().stream().map(PhysicalTable::name).toList();
        return PlacementRecord.readAll(server, "").stream()
                .map(PlacementRecord::placement)
                .filter(placement -> placement.name().equals(TableName.of(table)))
                .allMatch(placement -> placement.locations().stream()
                        .map(Location::table)
                        .toList()
                        .equals(names));
    }
}
