package io.shardline.routing.session;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.PhysicalTable;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Under LOCK TABLES a server finds a table by its alias, and no two tables of a schema may be locked under the same
 * one. So where a shard holds several physical tables of one table, each alias gets the number of its table.
 */
public final class LockAliases {
    private static final String MARK = "$sl";
    private static final Pattern SUFFIX = Pattern.compile(Pattern.quote(MARK) + "\\d+");

    private LockAliases() {}

    static String suffix(PhysicalTable table) {
        return table.number() < 0 ? "" : MARK + table.number();
    }

    private static boolean areNeededIn(ShardStatement statement) {
        return statement.tables().stream().anyMatch(table -> !suffix(table).isEmpty());
    }

    public static ShardStatement added(ShardStatement statement, Dialect dialect) {
        if (!areNeededIn(statement)) {
            return statement;
        }
        Tokens tokens = Lexer.lex(statement.sql(), 0, dialect);
        // A schema change has no aliases, and finds its table by name.
        if (tokens.is(0, "ALTER") || tokens.is(0, "TRUNCATE") || tokens.is(0, "DROP") || tokens.is(0, "RENAME")) {
            return statement;
        }
        Insertions sql = new Insertions(tokens);
        Map<String, String> suffixes = new HashMap<>();
        for (TableName mention : TableNames.of(tokens)) {
            // What follows the target of an INSERT is no alias.
            int alias = tokens.is(mention.to(), "VALUES") || tokens.is(mention.to(), "VALUE")
                    ? -1
                    : mention.aliasAt(tokens);
            for (PhysicalTable table : statement.tables()) {
                if (alias >= 0
                        && table.name().equals(mention.name())
                        && table.shard().schema().equals(mention.database())) {
                    suffixes.put(tokens.name(alias), suffix(table));
                    sql.suffix(alias, suffix(table));
                }
            }
        }
        // In "DELETE a, b FROM" and "DELETE FROM a, b USING", aliases stand alone.
        int targetsEnd = endOfDeleteTargets(tokens);
        for (int i = 0; i < tokens.count(); i++) {
            boolean qualifies = tokens.is(i + 1, ".") && !tokens.is(i + 3, ".");
            String suffix =
                    tokens.kind(i).isName() && (qualifies || i < targetsEnd) ? suffixes.get(tokens.name(i)) : null;
            if (suffix != null) {
                sql.suffix(i, suffix);
            }
        }
        return sql.appliedTo(statement);
    }

    /** Where the list of a multi-table DELETE's targets ends; near the start for any other statement. */
    static int endOfDeleteTargets(Tokens tokens) {
        Cursor cursor = new Cursor(tokens);
        if (!cursor.accept("DELETE") || !cursor.seek("FROM")) {
            return 0;
        }
        int at = cursor.position();
        do {
            at = Syntax.endOfName(tokens, at + 1);
        } while (tokens.is(at, ","));
        return tokens.is(at, "USING") ? at : cursor.position();
    }

    public static String removed(String message) {
        return SUFFIX.matcher(message).replaceAll("");
    }

    public static List<ColumnDefinition> removed(List<ColumnDefinition> columns) {
        return columns.stream()
                .map(column -> column.withName(removed(column.name()))
                        .withOrigin(column.schema(), removed(column.table()), column.originalTable()))
                .toList();
    }

    private static byte[] removed(byte[] name) {
        return removed(new String(name, StandardCharsets.ISO_8859_1)).getBytes(StandardCharsets.ISO_8859_1);
    }
}
