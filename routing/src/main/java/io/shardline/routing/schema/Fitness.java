package io.shardline.routing.schema;

import com.google.common.collect.Lists;
import io.shardline.config.IdKind;
import io.shardline.config.TableRule;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds why a table's definition does not fit its rule. */
final class Fitness {
    private Fitness() {}

    /** @param sharedKeys the definition's unique keys that only a global index could enforce */
    static Optional<String> objection(TableRule rule, TableSchema definition, List<List<String>> sharedKeys) {
        return toTrusted(rule, definition)
                .or(() -> toIds(rule, definition))
                .or(() -> toSharedKeys(rule, definition, sharedKeys))
                .or(() -> toIndexes(rule, definition));
    }

    private static Optional<String> toTrusted(TableRule rule, TableSchema definition) {
        List<List<String>> trusted = rule instanceof TableRule.Sharded sharded ? sharded.trusted() : List.of();
        return trusted.stream()
                .flatMap(List::stream)
                .filter(name -> definition.column(name) == null)
                .findFirst()
                .map(name -> "it has no column '" + name + "', which its rule lists under trusted");
    }

    private static Optional<String> toIds(TableRule rule, TableSchema definition) {
        ColumnSchema id = definition.autoIncrement();
        if (id != null && rule.ids() == IdKind.SNOWFLAKE && !id.dataType().equals("bigint")) {
            return Optional.of("snowflake ids need a BIGINT column, and '" + id.name() + "' is " + id.dataType());
        }
        if (rule.ids() == IdKind.UUID && definition.uuidColumn() == null) {
            return Optional.of("uuid ids need exactly one CHAR(36), BINARY(16) or UUID column in the primary key");
        }
        return Optional.empty();
    }

    /** A key with a generated column is unique without an index. */
    private static Optional<String> toSharedKeys(TableRule rule, TableSchema definition, List<List<String>> keys) {
        List<String> generated = Stream.of(
                        definition.autoIncrement(), rule.ids() == IdKind.UUID ? definition.uuidColumn() : null)
                .filter(Objects::nonNull)
                .map(ColumnSchema::name)
                .toList();
        return keys.stream()
                .filter(key -> generated.stream().noneMatch(name -> key.stream().anyMatch(name::equalsIgnoreCase)))
                .flatMap(key -> IndexSpec.obstacle(definition, key).map(reason -> unenforceable(key, reason)).stream())
                .findFirst();
    }

    private static String unenforceable(List<String> key, String reason) {
        String columns = String.join(", ", Lists.transform(key, name -> name.isEmpty() ? "..." : name));
        return "the unique key on (" + columns + ") lacks the shard key, and no global index could enforce it: "
                + reason + ". List it under trusted if the application keeps it unique";
    }

    private static Optional<String> toIndexes(TableRule rule, TableSchema definition) {
        List<List<String>> declared = rule instanceof TableRule.Sharded sharded ? sharded.indexes() : List.of();
        return declared.stream()
                .flatMap(columns -> IndexSpec.obstacleToDeclared(definition, columns).stream()
                        .map(reason ->
                                "it cannot have the global index on (" + String.join(", ", columns) + "): " + reason))
                .findFirst();
    }
}
