package io.shardline.routing.schema;

import org.jspecify.annotations.Nullable;

/**
 * The invisible columns that a build has for its maintainer. Descriptions of a derived table leave them out, with the keys
 * that they are part of, since tools select every column that they find described.
 */
public final class OwnColumns {
    public static final String PREFIX = "_shardline_";

    private OwnColumns() {}

    /** Whether a row about this column or key of a derived table, or about both, is to be left out. */
    public static boolean hide(LogicalTable table, @Nullable String column, @Nullable String key) {
        return isOwn(column) || isOwn(key) || (TableSchema.PRIMARY.equals(key) && areInPrimaryKey(table));
    }

    /** If so, the rest of that key is not unique. */
    public static boolean areInPrimaryKey(LogicalTable table) {
        TableSchema schema = table.schema();
        return schema != null
                && schema.uniqueKeys().stream()
                        .anyMatch(key -> schema.isPrimary(key) && key.stream().anyMatch(OwnColumns::isOwn));
    }

    /** A server names a key after its first column. */
    public static boolean isOwn(@Nullable String name) {
        return name != null && name.startsWith(PREFIX);
    }
}
