package io.shardline.routing.ddl;

import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import java.util.List;

/**
 * A REFERENCES clause.
 *
 * @param cascades whether a change to the parent changes the child, by CASCADE, SET NULL or SET DEFAULT
 */
record ForeignKey(List<String> columns, TableName parent, List<String> parentColumns, boolean cascades) {
    /** Reads what follows REFERENCES. */
    static ForeignKey read(List<String> columns, Cursor clause) {
        TableName parent = clause.tableName();
        List<String> parentColumns = clause.sees("(") ? names(clause.group()) : List.of();
        boolean cascades = clause.fork().seek("CASCADE") || clause.fork().seek("SET");
        return new ForeignKey(columns, parent, parentColumns, cascades);
    }

    static List<String> names(Cursor list) {
        return list.split().stream().map(Cursor::name).toList();
    }
}
