package io.shardline.routing.placement;

import static io.shardline.routing.placement.Sql.MARIADB;
import static io.shardline.routing.placement.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.DatabaseRule;
import io.shardline.config.TableRule;
import io.shardline.routing.schema.TestTopology;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
    private static final String FOUR = "shards: [s0, s1, s2, s3]";

    static Placement placement(String layout, String table, String type) {
        DatabaseRule database = TestTopology.rules(
                        "layouts:\n  l: {" + layout + "}\ntables:\n  t: {layout: l, " + table + "}\n")
                .databases()
                .get("shop");
        return new Placement(
                "shop",
                database.layout("l"),
                (TableRule.Sharded) database.tables().get("t"),
                name -> Sql.column(name, type));
    }

    /** Rows are separated by semicolons, and their values by commas. */
    private static List<Integer> tablesOf(Placement placement, String rows) {
        return Stream.of(rows.split(";"))
                .map(row -> placement.tableOf(Stream.of(row.split(","))
                        .map(value -> placement.columns().get(0).stored(literal(value), MARIADB))
                        .toArray(Key[]::new)))
                .toList();
    }

    @Test
    void hashPlacementNeverChanges() {
        assertThat(tablesOf(placement("function: hash, " + FOUR, "key: a", "int"), "1;2;3;4;5;6;7;8;9;10;11;12;NULL"))
                .containsExactly(1, 1, 0, 2, 2, 1, 2, 1, 1, 0, 3, 1, 0);
        assertThat(tablesOf(placement("function: hash, tables-per-shard: 2, " + FOUR, "key: a", "int"), "0;1;2;3"))
                .containsExactly(6, 5, 1, 4);
        assertThat(tablesOf(placement("function: hash, " + FOUR, "key: [a, b]", "int"), "1,1;2,3;3,1;42,7"))
                .containsExactly(1, 1, 0, 2);
    }

    @Test
    void aNewShardTakesOnlyItsShare() {
        for (int shards = 2; shards <= 64; shards++) {
            int added = shards - 1;
            int[] before = HashFunction.deal(added);
            int[] after = HashFunction.deal(shards);
            int[] shares = new int[shards];
            for (int bucket = 0; bucket < after.length; bucket++) {
                assertThat(after[bucket]).isIn(before[bucket], added);
                shares[after[bucket]]++;
            }
            assertThat(Arrays.stream(shares).boxed()).isSubsetOf(1024 / shards, 1024 / shards + 1);
        }
    }

    @Test
    void modTakesTheNonNegativeRemainder() {
        Placement placement = placement("function: mod, tables-per-shard: 4, " + FOUR, "key: a", "decimal(30)");
        assertThat(tablesOf(placement, "0;17;-1;18446744073709551615;NULL")).containsExactly(0, 1, 15, 15, 0);
    }

    @Test
    void periodsAreDealtInTurn() {
        String days = "'2026-01-04';'2026-01-05';'2026-02-01';'2027-01-01';'0000-00-00'";
        assertThat(Stream.of("day", "week", "month", "year")
                        .map(every -> placement("function: interval, every: " + every + ", " + FOUR, "key: a", "date"))
                        .map(placement -> tablesOf(placement, days)))
                .containsExactly(
                        List.of(1, 2, 1, 3, 0), List.of(2, 3, 2, 2, 0), List.of(0, 0, 1, 0, 0), List.of(2, 2, 2, 3, 0));
    }

    @Test
    void aMonthIsOneTable() {
        Placement placement = placement("function: interval, every: month, " + FOUR, "key: a", "datetime");
        KeyColumn key = placement.columns().get(0);
        KeySet february = key.above(literal("'2026-02-01'"), true, MARIADB)
                .and(key.below(literal("'2026-03-01'"), false, MARIADB));
        assertThat(placement.tables(february).stream()).containsExactly(1);
    }

    @Test
    void hotKeysLeaveTheirFunction() {
        Placement placement = placement(
                "function: mod, shards: [s0, s1], hot-keys: [{key: 42, shard: s3}, {key: 7, shards: [s0, s1, s2]}]",
                "key: a, salt: b",
                "int");
        assertThat(tablesOf(placement, "42,1;43,1;7,1;7,2;7,4")).containsExactly(2, 1, 1, 0, 3);
        assertThat(placement.tables(KeySet.of(new Key.Whole(42)), KeySet.ANY).stream())
                .containsExactly(2);
    }

    @Test
    void eitherPartOfACompositeKeyPrunes() {
        Placement placement = placement("function: hash, " + FOUR, "key: [a, b]", "int");
        KeySet three = KeySet.of(new Key.Whole(3));
        assertThat(placement.tables(three, KeySet.ANY).stream()).containsExactly(0, 2, 3);
        assertThat(placement.tables(KeySet.ANY, three).stream()).containsExactly(0, 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            function: hash, shards: [s0, s1, s2], tables-per-shard: 3                                    | key: [a, b]
            function: hash, shards: [s0, s1], tables-per-shard: 2, hot-keys: [{key: [1, 2], shard: s3}]  | key: [a, b]
            function: mod, shards: [s0, s1], tables-per-shard: 3, hot-keys: [{key: 5, shards: [s1, s2]}] | key: a, salt: b
            function: mod, shards: [s0, s1, s2], tables-per-shard: 4, table-function: mod                | key: a, table-key: b
            function: range, ranges: [{below: 0, shard: s1}, {below: 5, shard: s0}, {shard: s1}]         | key: a
            function: range, ranges: [{below: 3, shard: s1}], hot-keys: [{key: 5, shard: s2}]            | key: a
            function: list, values: {s0: [1, 5], s1: [2]}, otherwise: s2, tables-per-shard: 2            | key: a
            """)
    void pruningKeepsTheTableOfEveryMatchingRow(String layout, String table) {
        Placement placement = placement(layout, table, "int");
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            int[] row = random.ints(placement.columns().size(), -3, 9).toArray();
            Key[] keys = Arrays.stream(row).mapToObj(Key.Whole::new).toArray(Key[]::new);
            KeySet[] around = IntStream.range(0, row.length)
                    .mapToObj(column -> around(placement.columns().get(column), row[column], random))
                    .toArray(KeySet[]::new);
            int placed = placement.tableOf(keys);
            if (placed >= 0) {
                assertThat(placement.tables(around).stream()).contains(placed);
                assertThat(placement.tables(Stream.of(keys).map(KeySet::of).toArray(KeySet[]::new)).stream())
                        .containsExactly(placed);
            }
        }
    }

    private static KeySet around(KeyColumn column, int value, Random random) {
        KeySet above = column.above(new Literal.Whole(value - 1L - random.nextInt(3)), random.nextBoolean(), MARIADB);
        KeySet below = column.below(literal((value + 1) + ".5"), false, MARIADB);
        KeySet listed =
                KeySet.union(List.of(KeySet.of(new Key.Whole(value)), KeySet.of(new Key.Whole(random.nextInt(9)))));
        return List.of(KeySet.ANY, above, below, above.and(below), listed).get(random.nextInt(5));
    }

    @Test
    void fingerprintsNeverChange() {
        assertThat(placement("function: hash, " + FOUR, "key: A", "bigint").fingerprint())
                .isEqualTo("v1 hash tables=s0,s1,s2,s3 key-columns=1 types=number columns=a");
        assertThat(placement(
                                "function: range, ranges: [{below: 10, shard: s1}, {shard: s0}], tables-per-shard: 2,"
                                        + " hot-keys: [{key: 7, shard: s2}]",
                                "key: a, table-key: b",
                                "int")
                        .fingerprint())
                .isEqualTo("v1 range(<10:0,else:1) tables=s1,s0,s1,s0,s2,s2 within-shard=hash-mod(2)@1"
                        + " hot-keys=(7:2)@0 key-columns=1 types=number,number columns=a,b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            range, ranges: [{below: 5, shard: s0}]    | range, ranges: [{below: 5, shard: s0}, {shard: s0}] | true
            range, ranges: [{below: 5, shard: s0}]    | range, ranges: [{below: 4, shard: s0}]              | false
            list, values: {s0: [1], s1: [2]}          | list, values: {s0: [0, 1], s1: [2]}, otherwise: s0  | true
            list, values: {s0: [1], s1: [2]}          | list, values: {s0: [2], s1: [1]}                    | false
            list, values: {s0: [1]}, otherwise: s1    | list, values: {s0: [1, 2]}, otherwise: s1           | false
            hash, shards: [s0, s1]                    | hash, shards: [s1, s0]                              | false
            """)
    void onlyKeysThatHadNoShardMayGetOne(String before, String after, boolean keeps) {
        String earlier = placement("function: " + before, "key: a", "int").fingerprint();
        assertThat(placement("function: " + after, "key: a", "int").keepsRowsOf(earlier))
                .isEqualTo(keeps);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mod, shards: [s0, s1]                                              | char(4) | needs an integer column
            interval, every: day, shards: [s0, s1]                             | int     | needs a DATE
            range, ranges: [{below: 9, shard: s0}, {below: 10, shard: s1}]     | char(4) | must ascend
            range, ranges: [{below: soon, shard: s0}, {shard: s1}]             | date    | is not a value of
            list, values: {s0: [de], s1: [DE]}                                 | char(4) | twice
            """)
    void aLayoutMustFitItsKey(String layout, String type, String reason) {
        assertThatThrownBy(() -> placement("function: " + layout, "key: a", type))
                .hasMessageContaining(reason);
    }
}
