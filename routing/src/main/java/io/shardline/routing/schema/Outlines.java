package io.shardline.routing.schema;

import com.google.common.hash.Hashing;
import io.shardline.routing.lex.SqlText;
import java.util.stream.Collectors;

/**
 * Empty copies of a table's columns, which stand in for it in a default shard whose server has no part of it. One is
 * made when a view first needs it, and the catalog keeps it like its table.
 */
public final class Outlines {
    private static final String PREFIX = GlobalIndex.PREFIX + "outline_";

    private Outlines() {}

    public static PhysicalTable of(LogicalTable table, Shard home) {
        String digest = Hashing.sha256()
                .hashUnencodedChars(table.database() + "\0" + table.name())
                .toString();
        return new PhysicalTable(home, PREFIX + digest.substring(0, 24), table.name());
    }

    public static boolean isOutline(String name) {
        return name.startsWith(PREFIX);
    }

    /** The definitions of the columns, as far as a view's own follow from them. */
    public static String columns(TableSchema schema) {
        return schema.columns().stream()
                .map(column -> SqlText.quoteName(column.name()) + " " + column.columnType()
                        + (column.collation() == null ? "" : " COLLATE " + column.collation())
                        + (column.invisible() ? " NULL INVISIBLE" : column.nullable() ? " NULL" : " NOT NULL"))
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
