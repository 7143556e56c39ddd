package io.shardline.routing.model;

import io.shardline.routing.lex.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Finds every name that stands where the server would look for a table, without parsing. It may find too many (common
 * tables are among them) but never too few. It checks the parser's result, and stands in where the parser fails.
 */
public final class TableScan {
    /** What is known of the text within one pair of parentheses. */
    private static final class Level {
        boolean query;
        boolean tableList;
    }

    private final Tokens tokens;
    private final Deque<Level> outer = new ArrayDeque<>();
    private Level level = new Level();
    private boolean tableNext;
    private boolean deleteUsingPossible;

    private TableScan(Tokens tokens) {
        this.tokens = tokens;
    }

    /** The names, each with its database. */
    public static List<Span> tableNames(Tokens tokens) {
        TableScan scan = new TableScan(tokens);
        List<Span> names = new ArrayList<>();
        int i = 0;
        while (i < tokens.count()) {
            String keyword = Syntax.keyword(tokens, i);
            if (scan.tableNext && Syntax.isName(tokens, i) && !scan.precedesTable(keyword, i)) {
                names.add(new Span(i, Syntax.endOfName(tokens, i)));
                scan.tableNext = false;
                i = Syntax.endOfName(tokens, i);
            } else {
                scan.step(keyword, i);
                i++;
            }
        }
        return names;
    }

    /** Whether a word that stands in a table's place is something else. */
    private boolean precedesTable(String keyword, int i) {
        return switch (keyword) {
            case "SELECT", "WITH", "VALUES", "TABLE", "DUAL" -> true;
            case "JSON_TABLE" -> tokens.is(i + 1, "(");
            default -> isModifier(keyword, i);
        };
    }

    private boolean isModifier(String keyword, int i) {
        return switch (keyword) {
            case "LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO", "{" -> true;
            case "LATERAL" -> tokens.is(i + 1, "(");
            default -> tokens.is(i - 1, "{");
        };
    }

    private void step(String keyword, int i) {
        boolean inTablePlace = tableNext;
        if (inTablePlace && isModifier(keyword, i)) {
            return;
        }
        tableNext = false;
        // FOR JOIN, FOR ORDER BY and FOR GROUP BY belong to an index hint.
        boolean hint = tokens.is(i - 1, "FOR") && !Syntax.keyword(tokens, i - 1).isEmpty();
        switch (keyword) {
            case "(" -> {
                outer.push(level);
                level = new Level();
                level.tableList = inTablePlace;
                tableNext = inTablePlace;
            }
            case ")" -> level = outer.isEmpty() ? level : outer.pop();
            case "." -> {
                if (inTablePlace) {
                    throw tokens.syntaxError(i);
                }
            }
            case "," -> tableNext = level.tableList;
            case "SELECT", "DELETE" -> {
                level.query = true;
                level.tableList = false;
                deleteUsingPossible |= keyword.equals("DELETE");
            }
            case "FROM" -> startList(level.query);
            case "UPDATE" -> startList(!hint && !tokens.is(i - 1, "KEY"));
            case "JOIN", "STRAIGHT_JOIN" -> {
                tableNext = level.tableList && !hint;
                deleteUsingPossible &= !outer.isEmpty();
            }
            case "USING" -> tableNext = level.tableList && deleteUsingPossible && outer.isEmpty();
            case "INSERT", "REPLACE" -> tableNext = i == 0;
            case "TABLE" -> tableNext = true;
            case "GROUP", "ORDER" -> level.tableList &= hint;
            case "SHARE" -> level.tableList &= !hint;
            case "WINDOW" -> level.tableList &= !(tokens.is(i + 2, "AS") && tokens.is(i + 3, "("));
            case "WHERE", "SET", "HAVING", "LIMIT", "INTO", "WITH", "VALUES" ->
                level.tableList &= !endsList(keyword, inTablePlace);
            default -> {}
        }
    }

    // VALUES() is also a function, which may stand in a join's condition.
    private static boolean endsList(String keyword, boolean inTablePlace) {
        return inTablePlace || !keyword.equals("VALUES");
    }

    private void startList(boolean starts) {
        level.tableList = starts;
        tableNext = starts;
    }
}
