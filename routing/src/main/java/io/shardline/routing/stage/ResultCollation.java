package io.shardline.routing.stage;

import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.ValueType.Coercibility;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What metadata leaves open about the collation of a result's text, settled by where a collation can come from: a
 * column, a COLLATE clause, a cast or the connection.
 */
record ResultCollation(String name, Coercibility coercibility) {
    /**
     * Null if it cannot be told.
     *
     * @param reported as metadata names it
     * @param namesakes the tables' columns that it may be; none for an expression
     */
    static @Nullable ResultCollation of(
            String reported, List<ColumnSchema> namesakes, Provenance provenance, String connection) {
        Set<String> own = fitting(collations(namesakes), reported);
        if (own.size() == 1) {
            return new ResultCollation(own.iterator().next(), Coercibility.IMPLICIT);
        }
        Set<String> explicit =
                fitting(provenance.explicitCollations().stream().map(name -> qualified(name, reported)), reported);
        Set<String> ofColumns = fitting(collations(provenance.columns()), reported);
        Set<String> ofConnection = fitting(Stream.of(connection), reported);
        // Within one select item the strongest prevails, but a whole query has other items too.
        Set<String> candidates = Stream.of(explicit, ofColumns, ofConnection)
                .filter(names -> !names.isEmpty())
                .limit(provenance.from() > 0 && !explicit.isEmpty() ? 1 : 3)
                .flatMap(Collection::stream)
                .collect(Collectors.toSet());
        if (candidates.size() > 1) {
            return null;
        }
        String name = candidates.isEmpty() ? reported : candidates.iterator().next();
        if (!explicit.isEmpty()) {
            return new ResultCollation(name, Coercibility.EXPLICIT);
        }
        boolean yields = ofColumns.isEmpty() && !ofConnection.isEmpty() && !provenance.casts();
        return new ResultCollation(name, yields ? Coercibility.COERCIBLE : Coercibility.IMPLICIT);
    }

    private static Stream<String> collations(List<ColumnSchema> columns) {
        return columns.stream().map(ColumnSchema::collation).filter(Objects::nonNull);
    }

    private static Set<String> fitting(Stream<String> collations, String reported) {
        return collations
                .filter(name -> Collations.reportedAs(name).equals(reported))
                .collect(Collectors.toSet());
    }

    /** MariaDB lets a COLLATE clause leave out the character set. */
    private static String qualified(String name, String sibling) {
        return name.startsWith("uca")
                ? Collations.charsetOf(sibling) + "_" + name
                : name.replaceFirst("^utf8_", "utf8mb3_");
    }
}
