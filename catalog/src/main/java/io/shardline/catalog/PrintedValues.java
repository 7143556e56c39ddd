package io.shardline.catalog;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.schema.GlobalIndex;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The literals of a table's definition that a server does not print exactly: it gives '?' for a character outside
 * utf8mb3 in a default or an ENUM, a binary default as bare bytes, and six digits of a FLOAT's. Strings are read back
 * from a temporary table with the same column.
 */
final class PrintedValues {
    private static final Set<String> STRINGS = Set.of("CHAR", "VARCHAR", "BINARY", "VARBINARY", "ENUM", "SET");

    private final Jdbc jdbc;
    private final Location table;
    private final Tokens tokens;
    private final Map<Span, String> exact = new LinkedHashMap<>();

    PrintedValues(Jdbc jdbc, Location table, Tokens tokens) {
        this.jdbc = jdbc;
        this.table = table;
        this.tokens = tokens;
    }

    /** By the tokens that they replace, in order. */
    Map<Span, String> in(List<Cursor> elements) throws SQLException {
        for (Cursor element : elements) {
            if (tokens.kind(element.position()) == TokenKind.QUOTED_NAME) {
                readColumn(element.fork());
            }
        }
        return exact;
    }

    private void readColumn(Cursor column) throws SQLException {
        String name = SqlText.quoteName(column.name());
        String type = column.word();
        column.skip();

        if (type.equals("ENUM") || type.equals("SET")) {
            List<Cursor> members = column.group().split();
            for (int member = 0; member < members.size(); member++) {
                int at = members.get(member).position();
                if (mayBeInexact(at)) {
                    exact.put(
                            Span.at(at),
                            probe(name, type.equals("SET") ? "1 << " + member : String.valueOf(member + 1)));
                }
            }
        }
        if (!column.seek("DEFAULT")) {
            return;
        }
        int at = column.position() + 1;
        int last = tokens.is(at, "-") ? at + 1 : at;
        if (STRINGS.contains(type) && mayBeInexact(at)) {
            exact.put(Span.at(at), probe(name, "DEFAULT"));
        } else if (type.equals("FLOAT") && !tokens.kind(last).isName() && !tokens.is(last, "(")) {
            // A copy of the column has only the printed digits. A table without rows may answer NULL.
            jdbc.list(
                            "SELECT DEFAULT(" + name + ") + 0e0 FROM (SELECT 1) AS one LEFT JOIN " + table.sql()
                                    + " AS model ON TRUE LIMIT 1",
                            row -> Optional.ofNullable(row.getString(1)))
                    .get(0)
                    .ifPresent(value -> exact.put(new Span(at, last + 1), value));
        }
    }

    private boolean mayBeInexact(int token) {
        return tokens.kind(token) == TokenKind.STRING
                && tokens.name(token).chars().anyMatch(c -> c == '?' || c > 127);
    }

    private String probe(String column, String value) throws SQLException {
        String probe = table.named(GlobalIndex.PREFIX + "values").sql();
        jdbc.executeVerbatim(
                "CREATE TEMPORARY TABLE " + probe + " SELECT " + column + " FROM " + table.sql() + " LIMIT 0");
        try {
            jdbc.executeVerbatim("INSERT INTO " + probe + " VALUES (" + value + ")");
            return jdbc.list(
                            "SELECT HEX(CAST(" + column + " AS BINARY)) FROM " + probe,
                            row -> "x'" + row.getString(1) + "'")
                    .get(0);
        } finally {
            jdbc.execute("DROP TEMPORARY TABLE " + probe);
        }
    }
}
