package io.shardline.server.client;

import io.shardline.routing.lex.Template;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.scan.Cursor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A {@code ?} of a prepared statement.
 *
 * @param column the result column that it makes all by itself, or {@link #NO_COLUMN}
 */
record Marker(Role role, int column) {
    static final int NO_COLUMN = -1;

    private static final Set<String> SET_OPERATORS = Set.of("UNION", "INTERSECT", "EXCEPT");
    private static final Set<String> AFTER_ITEMS = Set.of("FROM", "INTO", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT");
    private static final Set<String> WITH_ITEMS = Set.of("SELECT", "GROUP", "HAVING", "ORDER");

    enum Role {
        /** An argument of LIMIT or the like, where only digits can stand. */
        ROW_COUNT,
        /** Part of a select list, where its type can show in the result, or of a clause that may repeat an item. */
        SELECTED,
        OTHER
    }

    /** What one level of parentheses is part of. Only a query's own FROM ends its list, not that of EXTRACT(). */
    private record Level(boolean query, boolean selected) {}

    /** @param columns how many the statement's result has */
    static Marker[] allOf(Tokens tokens, int columns) {
        Map<Integer, Integer> wholeItems = columns == 0 ? Map.of() : wholeItems(tokens, columns);
        List<Marker> markers = new ArrayList<>();
        Deque<Level> enclosing = new ArrayDeque<>();
        Level level = new Level(false, false);
        for (int at = 0; at < tokens.count(); at++) {
            if (tokens.kind(at) == TokenKind.PARAMETER) {
                Role role = level.selected() && columns > 0 && !tokens.is(at - 1, "BY") ? Role.SELECTED : Role.OTHER;
                markers.add(new Marker(
                        Template.isRowCount(tokens, at) ? Role.ROW_COUNT : role,
                        wholeItems.getOrDefault(at, NO_COLUMN)));
            } else if (tokens.is(at, "(")) {
                enclosing.push(level);
                level = new Level(false, level.selected());
            } else if (tokens.is(at, ")") && !enclosing.isEmpty()) {
                level = enclosing.pop();
            } else if (tokens.is(at, "SELECT") || (level.query() && AFTER_ITEMS.contains(tokens.word(at)))) {
                level = new Level(true, WITH_ITEMS.contains(tokens.word(at)));
            }
        }
        return markers.toArray(Marker[]::new);
    }

    /** The column of each marker that is a whole item of a plain SELECT, where stars do not hide its position. */
    private static Map<Integer, Integer> wholeItems(Tokens tokens, int columns) {
        Cursor statement = new Cursor(tokens);
        if (!statement.accept("SELECT")
                || SET_OPERATORS.stream().anyMatch(word -> statement.fork().seek(word))) {
            return Map.of();
        }
        statement.acceptAny("DISTINCT", "ALL");
        int from = statement.position();
        while (!statement.atEnd() && !AFTER_ITEMS.contains(statement.word())) {
            statement.skip();
        }
        List<Cursor> items = new Cursor(tokens, from, statement.position()).split();
        int[] stars = IntStream.range(0, items.size())
                .filter(index -> tokens.is(items.get(index).end() - 1, "*"))
                .toArray();
        Map<Integer, Integer> whole = new HashMap<>();
        for (int index = 0; index < items.size(); index++) {
            int at = items.get(index).position();
            int length = items.get(index).end() - at;
            if (tokens.kind(at) != TokenKind.PARAMETER || length > (tokens.is(at + 1, "AS") ? 3 : 2)) {
                continue;
            }
            if (stars.length == 0 || index < stars[0]) {
                whole.put(at, index);
            } else if (index > stars[stars.length - 1]) {
                whole.put(at, columns - items.size() + index);
            }
        }
        return whole;
    }
}
