package io.shardline.routing.schema;

import io.shardline.config.BuildName;
import io.shardline.config.RulesException;
import io.shardline.config.TableRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A global index that a table's rule and definition call for.
 *
 * @param keyName the unique key that it enforces; null if it is not unique
 * @param rowKey a unique key that every row with an entry has a value for
 * @param identity the columns that tell its entries apart, its own first
 * @param entry those, and then the placing columns
 */
record IndexSpec(
        List<String> columns,
        @Nullable String keyName,
        List<String> rowKey,
        List<String> identity,
        List<String> entry) {
    private static final int MAX_COLUMNS = 10;

    /** The indexes that can be built. */
    static List<IndexSpec> all(TableRule.Sharded rule, TableSchema table, List<String> placing) {
        List<IndexSpec> specs = new ArrayList<>();
        for (List<String> key : sharedKeys(rule, table, placing)) {
            if (obstacle(table, key).isEmpty()) {
                addNew(specs, of(table, key, table.nameOfKey(key), key, placing));
            }
        }
        for (List<String> columns : rule.indexes()) {
            if (obstacleToDeclared(table, columns).isEmpty()) {
                addNew(specs, of(table, columns, null, rowKey(table).orElseThrow(), placing));
            }
        }
        return specs;
    }

    private static void addNew(List<IndexSpec> specs, IndexSpec spec) {
        if (specs.stream().noneMatch(other -> TableSchema.sameColumns(other.columns, spec.columns))) {
            specs.add(spec);
        }
    }

    /** The unique keys whose equal values can lie in different physical tables, and that nobody vouches for. */
    static List<List<String>> sharedKeys(TableRule.Sharded rule, TableSchema table, List<String> placing) {
        if (BuildName.parse(rule.name()) != null) {
            // Its SELECT gives each key once.
            return List.of();
        }
        return table.uniqueKeysWithout(placing).stream()
                .filter(key -> rule.trusted().stream().noneMatch(trusted -> TableSchema.sameColumns(trusted, key)))
                .toList();
    }

    /** Why these columns cannot be held in an index. */
    static Optional<String> obstacle(TableSchema table, List<String> columns) {
        if (columns.contains("") || columns.size() > MAX_COLUMNS) {
            return Optional.of("it has a prefix, an expression, or more than " + MAX_COLUMNS + " columns");
        }
        try {
            columns.forEach(column -> KeyColumns.describe(table, column, Map.of()));
            return Optional.empty();
        } catch (RulesException unfit) {
            return Optional.of(String.valueOf(unfit.getMessage()));
        }
    }

    static Optional<String> obstacleToDeclared(TableSchema table, List<String> columns) {
        return rowKey(table).isEmpty()
                ? Optional.of("the table needs a primary key whose columns have key types")
                : obstacle(table, columns);
    }

    /** The columns of the table's unique keys that have key types. */
    static List<String> uniqueKeyColumns(TableSchema table) {
        return table.uniqueKeys().stream()
                .flatMap(List::stream)
                .filter(name -> obstacle(table, List.of(name)).isEmpty())
                .toList();
    }

    /** The primary key, if an entry can hold it. */
    private static Optional<List<String>> rowKey(TableSchema table) {
        return table.uniqueKeys().stream()
                .filter(key -> table.isPrimary(key) && obstacle(table, key).isEmpty())
                .findFirst();
    }

    private static IndexSpec of(
            TableSchema table,
            List<String> columns,
            @Nullable String keyName,
            List<String> rowKey,
            List<String> placing) {
        List<String> identity = spelled(table, columns, rowKey);
        return new IndexSpec(
                spelled(table, columns, List.of()),
                keyName,
                spelled(table, rowKey, List.of()),
                identity,
                spelled(table, identity, placing));
    }

    /** The columns of both lists, each once, as the table spells them. */
    private static List<String> spelled(TableSchema table, List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream())
                .filter(name -> table.column(name) != null)
                .map(name -> column(table, name).name())
                .distinct()
                .toList();
    }

    static ColumnSchema column(TableSchema table, String name) {
        return Objects.requireNonNull(table.column(name), name);
    }
}
