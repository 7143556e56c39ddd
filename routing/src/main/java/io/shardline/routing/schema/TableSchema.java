package io.shardline.routing.schema;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The definition that all physical tables of a logical table share.
 *
 * @param uniqueKeys the columns of each unique key, the primary key first
 * @param uniqueKeyNames in the same order; if empty, the first key is the primary one
 * @param collation the table's default; null if it is not known
 * @param cascades whether a foreign key changes its rows when their parent changes
 * @param mark null unless it is a build of a derived table
 */
public record TableSchema(
        List<ColumnSchema> columns,
        List<List<String>> uniqueKeys,
        List<String> uniqueKeyNames,
        boolean view,
        @Nullable String collation,
        boolean cascades,
        @Nullable BuildMark mark) {
    static final String PRIMARY = "PRIMARY";

    private static final Pattern UUID_TYPE = Pattern.compile("uuid|(var)?char\\(36\\)|(var)?binary\\(16\\)");

    public TableSchema {
        columns = List.copyOf(columns);
        uniqueKeyNames = List.copyOf(uniqueKeyNames);
        uniqueKeys = uniqueKeys.stream().map(List::copyOf).toList();
    }

    public TableSchema(List<ColumnSchema> columns, List<List<String>> uniqueKeys, boolean view) {
        this(columns, uniqueKeys, List.of(), view);
    }

    public TableSchema(
            List<ColumnSchema> columns, List<List<String>> uniqueKeys, List<String> uniqueKeyNames, boolean view) {
        this(columns, uniqueKeys, uniqueKeyNames, view, null, false, null);
    }

    String nameOfKey(List<String> key) {
        return uniqueKeyNames.isEmpty() ? PRIMARY : uniqueKeyNames.get(uniqueKeys.indexOf(key));
    }

    /** Whether this is the primary key. */
    public boolean isPrimary(List<String> key) {
        return uniqueKeys.indexOf(key) == 0 && nameOfKey(key).equals(PRIMARY);
    }

    public @Nullable ColumnSchema column(String name) {
        for (ColumnSchema column : columns) {
            if (column.name().equalsIgnoreCase(name)) {
                return column;
            }
        }
        return null;
    }

    /** The unique keys that lack one of these columns. */
    public List<List<String>> uniqueKeysWithout(List<String> names) {
        return uniqueKeys.stream()
                .filter(key -> names.stream().anyMatch(name -> key.stream().noneMatch(name::equalsIgnoreCase)))
                .toList();
    }

    /** The column that {@code ids: uuid} fills: the only one of the primary key that can hold a UUID. */
    public @Nullable ColumnSchema uuidColumn() {
        List<ColumnSchema> fitting = columns.stream()
                .filter(column -> !uniqueKeys.isEmpty()
                        && uniqueKeys.get(0).stream().anyMatch(column.name()::equalsIgnoreCase)
                        && UUID_TYPE.matcher(column.columnType()).matches())
                .toList();
        return fitting.size() == 1 ? fitting.get(0) : null;
    }

    public @Nullable ColumnSchema autoIncrement() {
        return columns.stream().filter(ColumnSchema::autoIncrement).findFirst().orElse(null);
    }

    /** In any order and letter case. */
    public static boolean sameColumns(List<String> left, List<String> right) {
        return left.size() == right.size()
                && left.stream().allMatch(name -> right.stream().anyMatch(name::equalsIgnoreCase));
    }
}
