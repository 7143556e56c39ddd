package io.shardline.migration.verify.run;

import io.shardline.migration.table.Dataset;
import java.sql.SQLException;
import java.util.Set;

/** The tables and views of one database. */
sealed interface Tables permits PlainTables, RuledTables {
    Set<String> names();

    boolean isView(String name);

    /** Throws {@link VerifyException} if its rows cannot be read. */
    Dataset dataset(String name) throws SQLException;

    boolean hasTriggers() throws SQLException;
}
