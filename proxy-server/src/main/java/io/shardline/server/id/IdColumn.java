package io.shardline.server.id;

import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.Locale;
import java.util.Optional;

/**
 * A table's AUTO_INCREMENT column.
 *
 * @param limit the largest id that it can be given
 */
record IdColumn(String name, String type, long limit) {
    /** One short of the largest long, so that the end of a block can be written down. */
    static final long BIGINT_LIMIT = Long.MAX_VALUE - 1;

    static Optional<IdColumn> of(LogicalTable table) {
        return Optional.ofNullable(table.schema())
                .map(TableSchema::autoIncrement)
                .map(column -> of(column.name(), column.dataType(), column.columnType()));
    }

    static IdColumn of(String name, String dataType, String columnType) {
        int signBits = columnType.toLowerCase(Locale.ROOT).contains("unsigned") ? 0 : 1;
        long limit = switch (dataType.toLowerCase(Locale.ROOT)) {
            case "tinyint" -> (1L << (8 - signBits)) - 1;
            case "smallint" -> (1L << (16 - signBits)) - 1;
            case "mediumint" -> (1L << (24 - signBits)) - 1;
            case "int" -> (1L << (32 - signBits)) - 1;
            case "float" -> 1L << 24;
            case "double" -> 1L << 53;
            default -> BIGINT_LIMIT;
        };
        return new IdColumn(name, columnType, limit);
    }
}
