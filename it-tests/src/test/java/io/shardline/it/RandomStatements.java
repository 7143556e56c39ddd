package io.shardline.it;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes up joins, subqueries and writes over tables that all have the columns k (the shard key), v and w. */
final class RandomStatements {
    /** Colocated, colocated, colocated, of another layout, broadcast, unsharded. */
    static final List<String> TABLES = List.of("a", "b", "c", "m", "r", "n");

    static final int VALUES = 7;

    private final Random random;
    private int aliases;

    RandomStatements(long seed) {
        random = new Random(seed);
    }

    String query() {
        List<String> scope = new ArrayList<>();
        String from = from(scope, 2);
        String column = column(scope);
        String rest = " FROM " + from + where(scope, 2);
        return switch (random.nextInt(7)) {
            case 0 -> "SELECT COUNT(*), SUM(" + column + ")" + rest;
            case 1 -> "SELECT " + column + ", COUNT(*)" + rest + " GROUP BY " + column;
            case 2 -> "SELECT DISTINCT " + column + rest;
            case 3 -> "SELECT " + column + ", (" + subquery("COUNT(*)", scope, 1) + ")" + rest;
            case 4 -> "SELECT " + column + ", COUNT(*) OVER (PARTITION BY " + column(scope) + ")" + rest;
            default -> "SELECT " + column + ", " + column(scope) + ", " + column(scope) + rest;
        };
    }

    /** A write whose effect does not depend on the order of rows. */
    String write() {
        String target = pick("a", "b", "m", "r", "n");
        List<String> scope = new ArrayList<>(List.of(target));
        return switch (random.nextInt(4)) {
            case 0 -> "DELETE FROM " + target + where(scope, 0);
            case 1 -> "UPDATE " + target + " SET w = 9 WHERE " + condition(scope, 1);
            case 2 -> {
                List<String> joined = new ArrayList<>();
                String other = pick("c", "r") + " " + alias(joined);
                yield "DELETE " + target + " FROM " + target + pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ") + other
                        + " ON " + link(scope, joined) + " WHERE " + restriction(pick(target, joined.get(0)));
            }
            default -> {
                List<String> source = new ArrayList<>();
                String from = from(source, 1);
                yield "INSERT INTO " + target + " SELECT " + column(source) + ", 8, 8 FROM " + from + where(source, 1);
            }
        };
    }

    private String from(List<String> scope, int depth) {
        String from = source(scope, depth);
        for (int joins = random.nextInt(depth + 1); joins > 0; joins--) {
            List<String> right = new ArrayList<>();
            String operand = depth > 0 && chance(6) ? "(" + from(right, depth - 1) + ")" : source(right, depth);
            from += pick(" JOIN ", " JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ") + operand + " ON "
                    + link(scope, right);
            scope.addAll(right);
            if (chance(3)) {
                from += " AND " + condition(scope, 0);
            }
        }
        return from;
    }

    private String source(List<String> scope, int depth) {
        if (depth == 0 || !chance(4)) {
            return pick("a", "a", "a", "b", "b", "b", "c", "c", "m", "r", "r", "n") + " " + alias(scope);
        }
        List<String> inner = new ArrayList<>();
        String rest = " FROM " + from(inner, depth - 1) + where(inner, depth - 1);
        String k = column(inner);
        String v = column(inner);
        String plain = k + " AS k, " + v + " AS v, " + column(inner) + " AS w" + rest;
        String body = switch (random.nextInt(7)) {
            case 0 -> "DISTINCT " + plain;
            case 1 -> k + " AS k, MAX(" + v + ") AS v, COUNT(*) AS w" + rest + " GROUP BY " + k;
            case 2 -> plain + " ORDER BY 1, 2, 3 LIMIT 4";
            case 3 -> k + " AS k, " + v + " AS v, COUNT(*) OVER (PARTITION BY " + column(inner) + ") AS w" + rest;
            case 4 -> plain + " UNION ALL SELECT 1, 2, 3";
            default -> plain;
        };
        return "(SELECT " + body + ") " + alias(scope);
    }

    private String alias(List<String> scope) {
        scope.add("t" + aliases++);
        return scope.get(scope.size() - 1);
    }

    private String where(List<String> scope, int depth) {
        return chance(4) ? "" : " WHERE " + condition(scope, depth) + (chance(2) ? " AND " + condition(scope, 0) : "");
    }

    private String condition(List<String> scope, int depth) {
        return switch (random.nextInt(depth > 0 ? 12 : 8)) {
            case 0 ->
                "(" + condition(scope, depth) + pick(" OR ", " || ", " XOR ", " AND ") + condition(scope, 0) + ")";
            case 1 -> link(scope, scope);
            case 2 ->
                chance(2) ? "NOT " + restriction(pick(scope)) : restriction(pick(scope)) + pick(" IS NOT TRUE", "");
            case 8, 9 -> pick("", "NOT ") + "EXISTS (" + subquery("1", scope, depth - 1) + ")";
            case 10, 11 -> {
                List<String> inner = new ArrayList<>();
                String from = from(inner, depth - 1);
                yield column(scope) + pick(" IN", " IN", " NOT IN") + " (SELECT " + column(inner) + " FROM " + from
                        + where(inner, 0) + ")";
            }
            default -> restriction(pick(scope));
        };
    }

    private String subquery(String item, List<String> outer, int depth) {
        List<String> inner = new ArrayList<>();
        String from = from(inner, depth);
        String correlation = link(inner, outer);
        inner.addAll(outer);
        return "SELECT " + item + " FROM " + from + " WHERE " + correlation
                + (chance(2) ? pick(" AND ", " AND ", " OR ") + condition(inner, depth) : "");
    }

    private String restriction(String table) {
        String column = column(List.of(table));
        return switch (random.nextInt(10)) {
            case 0 -> column + " IS NULL";
            case 1 -> column + " <=> " + pick("NULL", value());
            case 2, 3 -> column + " IN (" + value() + ", " + value() + pick("", ", NULL", ", " + value()) + ")";
            case 4 -> column + " BETWEEN " + value() + " AND " + value();
            case 5 -> "(" + column + ", " + table + ".v) IN ((" + value() + ", " + value() + "), (1, 1))";
            case 6 -> value() + pick(" < ", " >= ", " <> ") + column;
            default -> column + " = " + value();
        };
    }

    private String link(List<String> left, List<String> right) {
        return column(left) + (chance(12) ? " <=> " : " = ") + column(right);
    }

    private String column(List<String> scope) {
        return pick(scope) + (chance(5) ? ".v" : ".k");
    }

    private String value() {
        return String.valueOf(random.nextInt(VALUES));
    }

    private boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    private String pick(String... choices) {
        return pick(List.of(choices));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
