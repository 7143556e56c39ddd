package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.util.List;

/**
 * An INSERT up to its rows.
 *
 * @param listAt the token where the column list starts, or would
 * @param listed empty where there is no column list
 * @param assignments whether the row is given by SET
 * @param length in tokens, with VALUES or SET
 */
public record Head(
        TableName table,
        int listAt,
        List<String> listed,
        boolean assignments,
        boolean replaces,
        boolean ignores,
        int length) {

    public static Head read(Tokens tokens) {
        Cursor cursor = new Cursor(tokens);
        boolean replace = cursor.accept("REPLACE");
        cursor.accept("INSERT");
        cursor.acceptAny("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED");
        boolean ignore = !replace && cursor.accept("IGNORE");
        cursor.accept("INTO");
        TableName name = cursor.tableName();
        if (cursor.accept("PARTITION")) {
            cursor.skip();
        }
        int listAt = cursor.position();
        boolean hasList = cursor.sees("(")
                && !cursor.sees("(", "(")
                && !cursor.sees("(", "VALUES")
                && !InsertPlanner.startsQuery(tokens, listAt + 1);
        List<String> listed = hasList ? columnList(cursor.group()) : List.of();
        boolean assignments = !hasList && cursor.accept("SET");
        if (!assignments && !cursor.acceptAny("VALUES", "VALUE") && InsertPlanner.headLength(tokens) >= 0) {
            throw cursor.syntaxError();
        }
        return new Head(name, listAt, listed, assignments, replace, ignore, cursor.position());
    }

    private static List<String> columnList(Cursor list) {
        return list.split().stream()
                .map(column -> {
                    String name = column.columnName();
                    column.expectEnd();
                    return name;
                })
                .toList();
    }

    /** The table, if the user may write to it. */
    public LogicalTable resolve(PlanContext context, Topology topology) {
        return Names.written(topology, context, "INSERT", table.database(), table.name());
    }

    /** Those of the column list, or else all that are visible. */
    public List<String> columns(TableSchema schema) {
        return listed.isEmpty()
                ? schema.columns().stream()
                        .filter(column -> !column.invisible())
                        .map(ColumnSchema::name)
                        .toList()
                : listed;
    }

    /** Whether it is REPLACE or has IGNORE. */
    boolean resolvesConflicts() {
        return replaces || ignores;
    }
}
