package io.shardline.it.random;

import java.util.List;

/**
 * An entry under {@code layouts:}.
 *
 * @param key the type of key that it was made for
 * @param composite whether its tables are keyed by two columns
 * @param splitsShards whether a table may have a {@code table-key}
 */
record Layout(String name, String rule, Domain key, boolean composite, boolean splitsShards, boolean salted) {
    private static final List<String> SHARDS = List.of("s0", "s1", "s2", "s3");

    static Layout random(Dice dice, String name, Domain key) {
        List<String> shards = dice.shuffled(SHARDS);
        String dealt = "shards: " + shards.subList(0, dice.pick(List.of(4, 4, 4, 3, 2, 1)));
        List<String> marks = landmarks(key);
        boolean ordered = !marks.isEmpty();
        String function = dice.either("", 3, () -> "hash, " + dealt)
                .orIf(key.isInteger(), 3, () -> "mod, " + dealt)
                .orIf(
                        key.family() == Family.DATE,
                        5,
                        () -> "interval, every: " + dice.pick("day", "week", "month", "year") + ", " + dealt)
                .orIf(
                        ordered,
                        2,
                        () -> "range, ranges: [{below: %s, shard: %s}, {below: %s, shard: %s}, {shard: %s}]"
                                .formatted(marks.get(0), shards.get(0), marks.get(2), shards.get(1), shards.get(2)))
                .orIf(
                        ordered,
                        2,
                        () -> "list, values: {%s: %s, %s: %s}, otherwise: %s"
                                .formatted(
                                        shards.get(0),
                                        marks.subList(0, 2),
                                        shards.get(1),
                                        marks.subList(2, 3),
                                        shards.get(2)))
                .make();
        boolean hashed = function.startsWith("hash");
        boolean composite = hashed && dice.oneIn(6);
        boolean split = dice.oneIn(3);
        String hot = hashed && ordered && !composite
                ? dice.pick("", "", "shard: " + shards.get(3), "shards: " + shards.subList(1, 4))
                : "";
        String rule = "{function: " + function
                + (split ? ", tables-per-shard: 2" : "")
                + (split && key.isInteger() && !composite && dice.oneIn(3) ? ", table-function: mod" : "")
                + (hot.isEmpty() ? "" : ", hot-keys: [{key: " + marks.get(0) + ", " + hot + "}]")
                + "}";
        return new Layout(name, rule, key, composite, split, hot.startsWith("shards"));
    }

    /** Three ascending keys, as YAML. */
    private static List<String> landmarks(Domain key) {
        return switch (key.family()) {
            case NUMBER, WIDE -> List.of("1", "2", "5");
            case WORD, SPELLED -> List.of("a", "cherry", "s");
            case DATE -> List.of("2026-02-01", "2026-03-01", "2026-10-01");
            default -> List.of();
        };
    }
}
