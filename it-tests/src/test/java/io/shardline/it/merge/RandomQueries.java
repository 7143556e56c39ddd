package io.shardline.it.merge;

import io.shardline.it.merge.EveryType.Column;
import io.shardline.it.merge.EveryType.Use;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded queries on {@link EveryType} that have one right answer, in one right order, and that the merge accepts. */
final class RandomQueries {
    private final Random random;

    RandomQueries(long seed) {
        random = new Random(seed);
    }

    String next() {
        return switch (random.nextInt(6)) {
            case 0, 1 -> sorted();
            case 2 -> distinct();
            case 3 -> "SELECT " + String.join(", ", some(4, this::aggregate)) + from();
            default -> grouped();
        };
    }

    private String sorted() {
        List<String> keys = some(3, () -> value(Use.KEY));
        String items = pick("id", "*", "id, " + keys.get(0), "id, " + column(Use.KEY) + " AS other");
        return "SELECT " + items + from() + " ORDER BY " + directed(keys) + ", id" + limit();
    }

    private String distinct() {
        List<String> items = some(3, () -> random.nextInt(8) == 0 ? "k" : value(Use.SHOW));
        List<String> order = new ArrayList<>(items);
        Collections.shuffle(order, random);
        return "SELECT DISTINCT " + String.join(", ", items) + from() + " ORDER BY " + directed(order) + limit();
    }

    private String grouped() {
        List<String> shown = random.nextBoolean() ? List.of(pick("k", value(Use.SHOW), value(Use.SHOW))) : List.of();
        List<String> keys = Stream.concat(shown.stream(), some(2, () -> value(Use.KEY)).stream())
                .distinct()
                .limit(1 + random.nextInt(2))
                .collect(Collectors.toList());
        List<String> items = new ArrayList<>(shown);
        items.add("MIN(id) AS first_id");
        items.addAll(some(3, this::aggregate));
        String sql = "SELECT " + String.join(", ", items) + from() + " GROUP BY " + String.join(", ", keys) + having();
        Collections.shuffle(keys, random);
        // MariaDB itself loses the NULL group of a descending DECIMAL expression beside a DISTINCT aggregate.
        boolean computed = keys.stream().anyMatch(key -> !key.matches("\\w+"));
        String byKeys = computed && sql.contains("DISTINCT") ? String.join(", ", keys) : directed(keys);
        String order = pick(byKeys, byKeys, directed(List.of(numericAggregate(), "first_id")));
        return sql + " ORDER BY " + order + limit();
    }

    private String from() {
        return " FROM t"
                + pick(
                        "",
                        "",
                        "",
                        " WHERE id > " + random.nextInt(EveryType.ROWS + 20),
                        " WHERE id < 6",
                        " WHERE k IN (1, 2, 7)");
    }

    private String having() {
        return pick(
                "",
                "",
                " HAVING COUNT(*) > " + random.nextInt(12),
                " HAVING NOT (SUM(money) <= " + random.nextInt(30) + ".5 OR first_id < 4)",
                " HAVING MAX(dbl) BETWEEN 0 AND 5 OR MIN(tiny) IS NULL",
                " HAVING COUNT(DISTINCT ci) >= COUNT(DISTINCT en)");
    }

    private String limit() {
        return pick("", " LIMIT " + random.nextInt(12), " LIMIT " + random.nextInt(20) + ", " + random.nextInt(12));
    }

    private String aggregate() {
        return switch (random.nextInt(5)) {
            case 0, 1 -> pick("MIN(", "MAX(") + value(Use.SHOW) + ")";
            case 2 -> pick("BIT_AND(", "BIT_OR(", "BIT_XOR(") + pick("tiny", "big", "huge") + ")";
            default -> numericAggregate();
        };
    }

    private String numericAggregate() {
        return switch (random.nextInt(6)) {
            case 0 -> "COUNT(" + pick("*", column(Use.KEY)) + ")";
            case 1 -> "COUNT(DISTINCT " + pick("k", value(Use.KEY), column(Use.KEY) + ", " + column(Use.KEY)) + ")";
            case 2 -> pick("SUM", "AVG") + "(DISTINCT " + pick("k", "tiny", "money", "huge", "dbl") + ")";
            default -> pick("SUM(", "AVG(") + pick(column(Use.ADD), column(Use.ADD), "money * tiny", "tiny / 4") + ")";
        };
    }

    private String value(Use use) {
        if (random.nextInt(4) > 0) {
            return column(use);
        }
        String number = pick("tiny", "money", "flt", "flt2", "dbl", "fine");
        return switch (random.nextInt(use == Use.KEY ? 9 : 6)) {
            case 0 -> number + " + " + random.nextInt(3);
            case 1 -> "IFNULL(" + number + ", " + pick("tiny", "flt", "money") + ")";
            case 2 -> pick("LOWER(word)", "CONCAT(en)", "HEX(bytes)", "LEFT(txt, " + random.nextInt(4) + ")");
            case 3 -> pick("DATE(dt)", "YEAR(dy)", "COALESCE(dt, dy)", "dt + INTERVAL tiny DAY", "ADDTIME(tm, '0:30')");
            case 4 -> "CASE WHEN tiny > " + random.nextInt(2) + " THEN " + pick("word", "money", "dt", "flt") + " END";
            case 5 -> column(Use.KEY) + " IS NULL";
            case 6 -> pick("ci", "cs", "word") + " COLLATE " + pick("utf8mb4_unicode_520_ci", "utf8mb4_swedish_ci");
            case 7 -> "CAST(" + pick("ci", "latin") + " AS BINARY)";
            default -> "CONCAT(" + pick("ci", "uca", "cs", "latin") + ", '" + pick("", " ", "x") + "')";
        };
    }

    private String column(Use use) {
        List<Column> usable = EveryType.COLUMNS.stream()
                .filter(column -> column.use().compareTo(use) >= 0)
                .toList();
        return usable.get(random.nextInt(usable.size())).name();
    }

    private String directed(List<String> keys) {
        return keys.stream().map(key -> key + pick("", " DESC")).collect(Collectors.joining(", "));
    }

    private List<String> some(int most, Supplier<String> maker) {
        return Stream.generate(maker).limit(1 + random.nextInt(most)).distinct().toList();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
