package io.shardline.catalog;

import com.google.common.collect.Maps;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables that a query on information_schema is to open.
 *
 * @param tables empty for all of the schemas' tables
 */
record Selection(Set<String> schemas, Set<String> tables) {
    static Selection allIn(Set<String> schemas) {
        return new Selection(schemas, Set.of());
    }

    /** One for each schema, since MariaDB lists every directory unless it is given just one schema and one table. */
    static List<Selection> of(Set<Definitions.Key> keys) {
        return keys.stream()
                .collect(Collectors.groupingBy(
                        Definitions.Key::schema, Collectors.mapping(Definitions.Key::table, Collectors.toSet())))
                .entrySet()
                .stream()
                .map(schema -> new Selection(Set.of(schema.getKey()), schema.getValue()))
                .toList();
    }

    /** For each of its tables that is listed, whether it is a view. */
    Map<Definitions.Key, Boolean> among(Map<String, SchemaListing> listings) {
        Map<Definitions.Key, Boolean> listed = new HashMap<>();
        Maps.filterKeys(listings, schemas::contains)
                .forEach((schema, listing) -> listing.viewsByName().forEach((table, view) -> {
                    if (tables.isEmpty() || tables.contains(table)) {
                        listed.put(new Definitions.Key(schema, table), view);
                    }
                }));
        return listed;
    }

    /** @param query has {@code IN %s} after the column that names the schema, and a column {@code table_name} */
    void forEach(Jdbc jdbc, String query, Jdbc.RowHandler handler) throws SQLException {
        String named = tables.isEmpty() ? "" : " AND table_name IN " + Jdbc.placeholders(tables.size());
        jdbc.forEach(
                query.formatted(Jdbc.placeholders(schemas.size()) + named),
                handler,
                Stream.concat(schemas.stream(), tables.stream()).toArray());
    }
}
