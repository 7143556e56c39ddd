package io.shardline.catalog;

import io.shardline.routing.schema.TableSchema;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/** Reads the definition of any table, whether or not rules name it. */
public final class TableDefinitions {
    private TableDefinitions() {}

    /** Empty if the table does not exist, or the account may not see it. */
    public static Optional<TableSchema> read(Jdbc jdbc, String schema, String table) throws SQLException {
        TableReading reading = new TableReading(jdbc, new Selection(Set.of(schema), Set.of(table)));
        Definitions.Key key = new Definitions.Key(schema, table);
        return reading.has(key) ? Optional.of(reading.schema(key, false)) : Optional.empty();
    }
}
