package io.shardline.local;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;

/** The sample warehouse: orders and five kinds of event, with the tables that the proxy derives from them. */
public final class Warehouse {
    public static final String DATABASE = "warehouse";

    private Warehouse() {}

    /** Rules that read what {@link Shop#rulesWithReplica} does, and BI_PASSWORD. */
    public static String rules() {
        return Scripts.text("warehouse-rules.yaml");
    }

    /** Creates the source tables in the connection's current database, and fills them with the days before this one. */
    public static void load(Connection connection, LocalDate today) throws SQLException {
        Scripts.run(
                connection, Iterables.concat(Scripts.statements("warehouse-schema.sql"), WarehouseRows.inserts(today)));
    }
}
