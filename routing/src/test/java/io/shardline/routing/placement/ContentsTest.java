package io.shardline.routing.placement;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The proof that a physical table neither gains nor loses rows. */
class ContentsTest {
    private static final int LEAST = -12;
    private static final int MOST = 12;

    /** The last column has, for each table of the second layout, the one of the first with the same rows. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hash, shards: [s0, s1] | hash, shards: [s0, s1, s2] | [-1, -1, -1]
            hash, shards: [s0, s1, s2] | hash, shards: [s0, s1, s3] | [0, 1, 2]
            mod, shards: [s0, s1], tables-per-shard: 2 | mod, shards: [s0, s1, s2, s3] | [0, 1, 2, 3]
            mod, shards: [s0, s1] | mod, shards: [s0, s1], negative-keys: absolute | [-1, -1]
            mod, shards: [s0, s1, s2] | mod, shards: [s0, s1, s2], hot-keys: [{key: 4, shard: s3}] | [0, -1, 2, -1]
            mod, shards: [s0, s1, s2], hot-keys: [{key: 4, shard: s0}] | mod, shards: [s0, s1, s2], hot-keys: [{key: 4, shard: s2}] | [-1, 1, -1]
            mod, shards: [s0, s1], hot-keys: [{key: 4, shard: s2}] | mod, shards: [s0, s1], hot-keys: [{key: 5, shard: s3}, {key: 4, shard: s2}] | [0, -1, -1, 2]
            range, ranges: [{below: 5, shard: s0}, {shard: s1}] | range, ranges: [{below: 2, shard: s0}, {below: 5, shard: s0}, {below: 9, shard: s1}, {shard: s2}] | [0, -1, -1]
            list, values: {s0: [1], s1: [2]}, otherwise: s2 | list, values: {s3: [3], s1: [2], s0: [1]}, otherwise: s2 | [-1, 1, 0, -1]
            hash, shards: [s0] | mod, shards: [s0] | [0]
            """)
    void findsTheTablesThatKeepTheirRows(String from, String to, String kept) {
        Placement before = PlacementTest.placement("function: " + from, "key: a", "int");
        Placement after = PlacementTest.placement("function: " + to, "key: a", "int");
        assertThat(after.contents(before).stream()
                        .map(before.contents(after)::indexOf)
                        .toList())
                .hasToString(kept);
    }

    @Test
    void equalContentsAreTheSameRows() {
        Random random = new Random(1);
        List<Placement> placements =
                Stream.generate(() -> any(random)).limit(250).toList();
        List<Map<Integer, Set<List<Integer>>>> rows =
                placements.stream().map(ContentsTest::rowsByTable).toList();
        int proofs = 0;
        for (int one = 0; one < placements.size(); one++) {
            for (int other = 0; other < one; other++) {
                List<Contents> left = placements.get(one).contents(placements.get(other));
                List<Contents> right = placements.get(other).contents(placements.get(one));
                for (int table = 0; table < left.size(); table++) {
                    int same = right.indexOf(left.get(table));
                    if (same >= 0) {
                        proofs++;
                        assertThat(rows.get(one).get(table))
                                .as(
                                        "%s and %s",
                                        placements.get(one).fingerprint(),
                                        placements.get(other).fingerprint())
                                .isEqualTo(rows.get(other).get(same));
                    }
                }
                if (placements.get(one).coversKeysOf(placements.get(other))) {
                    assertThat(rows.get(other)
                                    .getOrDefault(-1, Set.of())
                                    .containsAll(rows.get(one).getOrDefault(-1, Set.of())))
                            .isTrue();
                }
            }
        }
        assertThat(proofs).isGreaterThan(300);
    }

    private static Placement any(Random random) {
        String shards = pick(random, "[s0]", "[s0, s1]", "[s1, s0]", "[s0, s1, s2]");
        String function = pick(
                random,
                "hash, shards: " + shards,
                "mod, shards: " + shards,
                "mod, negative-keys: absolute, shards: " + shards,
                "range, ranges: [{below: " + random.nextInt(2) + ", shard: s0}, {below: 5, shard: s1}"
                        + pick(random, "]", ", {shard: s0}]", ", {shard: s2}]"),
                "list, values: {s0: [1, " + pick(random, "2", "3") + "], s1: [4]}"
                        + pick(random, "", ", otherwise: s0", ", otherwise: s2"));
        String within = pick(
                random,
                "",
                "",
                ", tables-per-shard: 2",
                ", tables-per-shard: 2, table-function: mod",
                ", tables-per-shard: 2, block: 2");
        String hot = pick(
                random,
                "",
                "",
                ", hot-keys: [{key: 7, shard: s3}]",
                ", hot-keys: [{key: 1, shard: s0}]",
                ", hot-keys: [{key: 7, shards: [s0, s3]}]",
                ", hot-keys: [{key: 7, shards: [s3, s0]}, {key: 4, shard: s1}]");
        String key = pick(
                random,
                "key: a, salt: b",
                "key: a, salt: b",
                "key: b, salt: a",
                within.isEmpty() ? "key: a, salt: a" : "key: a, salt: b, table-key: b");
        return PlacementTest.placement("function: " + function + within + hot, key, "int");
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static Map<Integer, Set<List<Integer>>> rowsByTable(Placement placement) {
        List<Integer> values = IntStream.rangeClosed(LEAST, MOST).boxed().toList();
        return Lists.cartesianProduct(values, values).stream()
                .collect(Collectors.groupingBy(
                        row -> placement.tableOf(placement.columns().stream()
                                .map(column ->
                                        new Key.Whole(row.get(column.name().equals("a") ? 0 : 1)))
                                .toArray(Key[]::new)),
                        Collectors.toSet()));
    }
}
