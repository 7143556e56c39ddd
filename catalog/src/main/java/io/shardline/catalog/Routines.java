package io.shardline.catalog;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import io.shardline.routing.schema.Routine;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads stored procedures, functions and triggers. */
final class Routines {
    private static final String PARAMETERS =
            "SELECT specific_schema, routine_type, specific_name, parameter_mode, parameter_name"
                    + " FROM information_schema.parameters WHERE specific_schema IN %s AND ordinal_position > 0 ORDER BY ordinal_position";
    private static final String ROUTINES =
            "SELECT routine_schema, routine_type, routine_name, routine_definition, sql_mode"
                    + " FROM information_schema.routines WHERE routine_schema IN %s"
                    + " AND routine_type IN ('PROCEDURE', 'FUNCTION') AND routine_definition IS NOT NULL ORDER BY 2, 3";

    private static final String TRIGGERS =
            "SELECT trigger_schema, event_object_table, trigger_name, action_statement, sql_mode"
                    + " FROM information_schema.triggers WHERE event_object_schema IN %s AND action_statement IS NOT NULL";

    private Routines() {}

    static SetMultimap<Definitions.Key, Routine> triggers(Jdbc jdbc, Set<String> schemas) throws SQLException {
        SetMultimap<Definitions.Key, Routine> triggers = HashMultimap.create();
        jdbc.forEach(
                TRIGGERS.formatted(Jdbc.placeholders(schemas.size())),
                row -> triggers.put(
                        Definitions.Key.of(row),
                        new Routine(
                                Routine.Kind.TRIGGER, row.getString(3), row.getString(4), row.getString(5), List.of())),
                schemas.toArray());
        return triggers;
    }

    /** By schema. */
    static Map<String, List<Routine>> read(Jdbc jdbc, Set<String> schemas) throws SQLException {
        String among = Jdbc.placeholders(schemas.size());
        ListMultimap<List<String>, Routine.Parameter> parameters = ArrayListMultimap.create();
        jdbc.forEach(
                PARAMETERS.formatted(among),
                row -> parameters.put(
                        key(row),
                        new Routine.Parameter(
                                row.getString(5),
                                Routine.Mode.valueOf(Objects.requireNonNullElse(row.getString(4), "IN")))),
                schemas.toArray());
        Map<String, List<Routine>> routines = new HashMap<>();
        jdbc.forEach(
                ROUTINES.formatted(among),
                row -> routines.computeIfAbsent(row.getString(1), schema -> new ArrayList<>())
                        .add(new Routine(
                                Routine.Kind.valueOf(row.getString(2)),
                                row.getString(3),
                                row.getString(4),
                                row.getString(5),
                                parameters.get(key(row)))),
                schemas.toArray());
        return routines;
    }

    private static List<String> key(ResultSet row) throws SQLException {
        return List.of(row.getString(1), row.getString(2), row.getString(3));
    }
}
