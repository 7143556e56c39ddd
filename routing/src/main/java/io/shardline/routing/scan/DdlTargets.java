package io.shardline.routing.scan;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a CREATE, ALTER, DROP, TRUNCATE or RENAME of tables or indexes names.
 *
 * @param tables those that it creates, changes or drops
 * @param newNames those that it renames them to
 * @param like the model of a CREATE TABLE ... LIKE
 */
public record DdlTargets(
        List<TableName> tables,
        List<TableName> newNames,
        @Nullable TableName like,
        boolean temporary) {
    /** Null for any other statement. */
    public static @Nullable DdlTargets of(Tokens tokens) {
        Cursor cursor = new Cursor(tokens);
        if (!cursor.acceptAny("CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME")) {
            return null;
        }
        cursor.accept("OR", "REPLACE");
        cursor.accept("ONLINE");
        cursor.acceptAny("IGNORE", "UNIQUE", "FULLTEXT", "SPATIAL");
        boolean temporary = cursor.accept("TEMPORARY");
        if (cursor.accept("INDEX") && cursor.seek("ON")) {
            cursor.skip();
            return new DdlTargets(List.of(cursor.tableName()), List.of(), null, false);
        }
        if (!cursor.acceptAny("TABLE", "TABLES") && !tokens.is(0, "TRUNCATE")) {
            return null;
        }
        cursor.accept("IF", "EXISTS");
        cursor.accept("IF", "NOT", "EXISTS");
        List<TableName> tables = new ArrayList<>();
        List<TableName> newNames = new ArrayList<>();
        do {
            tables.add(cursor.tableName());
            if (tokens.is(0, "RENAME") && cursor.seek("TO")) {
                cursor.skip();
                newNames.add(cursor.tableName());
            }
        } while (cursor.accept(","));
        if (tokens.is(0, "ALTER")) {
            readRenames(cursor, newNames);
        }
        boolean copies = tokens.is(0, "CREATE") && (cursor.accept("LIKE") || cursor.accept("(", "LIKE"));
        return new DdlTargets(tables, newNames, copies ? cursor.tableName() : null, temporary);
    }

    private static void readRenames(Cursor changes, List<TableName> newNames) {
        while (changes.seek("RENAME")) {
            changes.skip();
            if (!changes.acceptAny("COLUMN", "INDEX", "KEY")) {
                changes.acceptAny("TO", "AS", "=");
                newNames.add(changes.tableName());
            }
        }
    }

    /** The token that starts the query of a CREATE TABLE ... SELECT; -1 if it has none. */
    public static int queryAfter(Tokens tokens, TableName created) {
        int query = Syntax.find(tokens, new Span(created.to(), tokens.count()), from -> {
            int at = from;
            while (tokens.is(at, "(")) {
                at++;
            }
            return tokens.is(at, "SELECT") || (tokens.is(at, "WITH") && !tokens.is(at + 1, "SYSTEM"));
        });
        return query == tokens.count() ? -1 : query;
    }

    /** Every name, in the order of the text. */
    public List<TableName> all() {
        return Stream.concat(Stream.concat(tables.stream(), newNames.stream()), Stream.ofNullable(like))
                .sorted(Comparator.comparingInt(TableName::from))
                .toList();
    }
}
