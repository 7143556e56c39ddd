package io.shardline.routing.schema;

import io.shardline.config.RulesException;
import io.shardline.routing.placement.Collation;
import io.shardline.routing.placement.KeyColumn;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides whether a table's column can place its rows. */
final class KeyColumns {
    private KeyColumns() {}

    /** Throws {@link RulesException} with the reason if it cannot. */
    static KeyColumn describe(TableSchema table, String name, Map<String, Collation> collations) {
        return describe(table, name, collations, null);
    }

    /** @param zone given for a column that only splits by date, which may be a TIMESTAMP */
    static KeyColumn describe(
            TableSchema table, String name, Map<String, Collation> collations, @Nullable ZoneId zone) {
        ColumnSchema column = table.column(name);
        if (column == null) {
            throw new RulesException("it has no column '" + name + "', which its rule names");
        }
        if (column.generated() || column.onUpdate()) {
            throw new RulesException("key column '" + name + "' is "
                    + (column.generated() ? "generated" : "set ON UPDATE") + ", so the server could change it");
        }
        if (zone != null && column.dataType().equals("timestamp")) {
            return KeyColumn.timestamp(column.name(), column.columnType(), zone, column.nullable());
        }
        String collation = column.collation();
        KeyColumn key = KeyColumn.of(
                column.name(),
                column.columnType(),
                collation == null ? null : collations.get(collation),
                column.nullable());
        if (collation != null && !Collation.isSupported(collation)) {
            throw new RulesException("key column '" + name + "' has collation " + collation
                    + ", under which equal strings cannot be told from their characters; give it one that"
                    + " docs/layouts.md lists, such as utf8mb4_unicode_520_ci or utf8mb4_bin");
        }
        return key;
    }

    /** Like {@link #describe}, for a column whose collation must have been learned. */
    static KeyColumn learned(TableSchema table, String name, Map<String, Collation> collations) {
        return learned(table, name, collations, null);
    }

    static KeyColumn learned(TableSchema table, String name, Map<String, Collation> collations, @Nullable ZoneId zone) {
        KeyColumn key = describe(table, name, collations, zone);
        ColumnSchema column = table.column(name);
        if (column != null && column.collation() != null && !collations.containsKey(column.collation())) {
            throw new RulesException("the weights of collation " + column.collation() + " are not known");
        }
        return key;
    }
}
