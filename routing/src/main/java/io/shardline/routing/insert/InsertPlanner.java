package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.util.List;

/** Plans INSERT and REPLACE with VALUES or SET. A plan depends only on the statement's head. */
public final class InsertPlanner {
    private InsertPlanner() {}

    /** The number of tokens up to and including VALUES or SET; -1 if the rows come from a query. */
    public static int headLength(Tokens tokens) {
        for (int at = 1; at < tokens.count(); at++) {
            if (tokens.kind(at) != TokenKind.WORD || tokens.is(at - 1, ".")) {
                continue;
            }
            if (startsQuery(tokens, at)) {
                return -1;
            }
            if (tokens.is(at, "VALUES") || tokens.is(at, "SET") || isValueKeyword(tokens, at)) {
                return at + 1;
            }
        }
        return -1;
    }

    /** VALUE is not reserved, so a table or a column may have that name. */
    private static boolean isValueKeyword(Tokens tokens, int at) {
        return tokens.is(at, "VALUE")
                && tokens.is(at + 1, "(")
                && at > 1
                && !tokens.is(at - 1, "INTO")
                && !tokens.is(at - 1, "IGNORE");
    }

    /** Whether this INSERT or REPLACE reads no table. */
    public static boolean handles(Tokens tokens) {
        int head = headLength(tokens);
        for (int at = head; head >= 0 && at < tokens.count(); at++) {
            if (startsQuery(tokens, at)) {
                return false;
            }
        }
        return head >= 0;
    }

    static boolean startsQuery(Tokens tokens, int at) {
        return tokens.kind(at) == TokenKind.WORD
                && (tokens.is(at, "SELECT") || tokens.is(at, "TABLE") || tokens.is(at, "WITH"));
    }

    public static Plan plan(Tokens tokens, PlanContext context, Topology topology) {
        Cursor cursor = new Cursor(tokens);
        boolean replace = cursor.accept("REPLACE");
        cursor.accept("INSERT");
        if (cursor.sees("DELAYED")) {
            throw ErrorCode.UNSUPPORTED.exception("INSERT DELAYED");
        }
        cursor.acceptAny("LOW_PRIORITY", "HIGH_PRIORITY");
        boolean ignore = cursor.accept("IGNORE");
        cursor.accept("INTO");
        TableName name = cursor.tableName();
        Names.requireWriter(context, "INSERT", name.name());
        LogicalTable table = Names.existing(topology, context, name.database(), name.name());
        if (cursor.accept("PARTITION")) {
            cursor.skip();
        }
        int listAt = cursor.position();
        List<String> listed = cursor.sees("(") ? columnList(cursor.group()) : List.of();
        boolean assignments = cursor.position() == listAt && cursor.accept("SET");
        if (!assignments && !cursor.acceptAny("VALUES", "VALUE")) {
            throw cursor.syntaxError();
        }
        return new InsertPlan(
                new Head(name, listAt, listed, assignments, replace || ignore, cursor.position()),
                new Target(table, context));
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
}
