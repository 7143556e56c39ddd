package io.shardline.routing.merge;

import static io.shardline.routing.merge.Shards.at;
import static io.shardline.routing.merge.Shards.by;
import static io.shardline.routing.merge.Shards.column;
import static io.shardline.routing.merge.Shards.merge;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.routing.merge.Operand.Helper;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OrderingTest {
    private static final List<ColumnDefinition> INTEGER = List.of(column(ColumnType.LONGLONG));
    private static final List<ColumnDefinition> WEIGHED =
            List.of(column(ColumnType.VAR_STRING), column(ColumnType.VAR_STRING), column(ColumnType.VAR_STRING));

    @Test
    void concatenatesEveryRowWhicheverShardAnswersFirst() {
        assertThat(Pipeline.CONCATENATION.bind(Limit.NONE, 4).needsEveryInput()).isFalse();
        assertThat(merge(Pipeline.CONCATENATION, INTEGER, List.of(List.of("1", "2"), List.of(), List.of("3"))))
                .containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void pagesWithoutAnOrderFollowTheShards() {
        List<List<String>> shards = List.of(List.of("9", "8"), List.of(), List.of("1", "2"));
        assertThat(merge(Pipeline.CONCATENATION, new Limit(1, 2), INTEGER, shards))
                .containsExactly("8", "1");
    }

    @Test
    void mergesAndSortsRandomInputsUnderAnyLimit() {
        Random random = new Random(7);
        for (int round = 0; round < 300; round++) {
            List<List<String>> shards = Stream.generate(() -> random.ints(random.nextInt(12), -20, 20)
                            .sorted()
                            .mapToObj(Integer::toString)
                            .toList())
                    .limit(1 + random.nextInt(9))
                    .toList();
            Limit limit = new Limit(random.nextInt(8), random.nextBoolean() ? random.nextInt(8) : Long.MAX_VALUE);
            List<String> expected = shards.stream()
                    .flatMap(List::stream)
                    .sorted(Comparator.comparingInt(Integer::parseInt))
                    .skip(limit.offset())
                    .limit(limit.count())
                    .toList();
            assertThat(merge(sortedBy(by(0), 0), limit, INTEGER, shards)).isEqualTo(expected);
            assertThat(merge(sorting(), limit, INTEGER, shards)).isEqualTo(expected);
        }
    }

    @Test
    void nullIsLowestInEitherDirection() {
        assertThat(merge(sortedBy(by(0), 0), INTEGER, List.of(List.of("-5"), List.of("NULL", "3"))))
                .containsExactly("NULL", "-5", "3");
        assertThat(merge(
                        sortedBy(List.of(new SortKey(at(0), true)), 0),
                        INTEGER,
                        List.of(List.of("-5"), List.of("3", "NULL"))))
                .containsExactly("3", "-5", "NULL");
    }

    @Test
    void endsAtItsLimitWithoutWaitingForTheShards() {
        MergedRows rows =
                sortedBy(by(0), 0).bind(new Limit(5, 0), 4).open(INTEGER, List.of(new Shards.Input(List.of())));
        assertThat(rows.poll()).isNull();
        assertThat(rows.ended()).isTrue();
    }

    @Test
    void padsWeightsWithTheWeightOfASpace() {
        List<List<String>> shards = List.of(
                List.of("a |\0A\0 |utf8mb4_general_ci", "b|\0B|utf8mb4_general_ci"),
                List.of("A|\0A|utf8mb4_general_ci"),
                List.of("a\t|\0A\0\t|utf8mb4_general_ci"));
        assertThat(merge(byWeight(), WEIGHED, shards)).containsExactly("a\t", "a ", "A", "b");
    }

    @Test
    void doesNotPadUnderNoPad() {
        List<List<String>> shards = List.of(List.of("a\t|a\t|utf8mb4_0900_bin"), List.of("a|a|utf8mb4_0900_bin"));
        assertThat(merge(byWeight(), WEIGHED, shards)).containsExactly("a", "a\t");
    }

    @Test
    void refusesACollationWhoseWeightsDoNotGiveItsOrder() {
        List<String> shard = List.of("a|a|utf8mb4_uca1400_as_cs");
        assertThatThrownBy(() -> merge(byWeight(), WEIGHED, List.of(shard, shard)))
                .hasMessageContaining("collation utf8mb4_uca1400_as_cs");
    }

    @Test
    void refusesWeightsOfTwoCollations() {
        List<List<String>> shards = List.of(List.of("a|a|utf8mb4_bin"), List.of("b|b|utf8mb4_general_ci"));
        assertThatThrownBy(() -> merge(byWeight(), WEIGHED, shards)).hasMessageContaining("differs between the shards");
    }

    @Test
    void refusesAWeightThatTheServerCouldNotSend() {
        List<String> shard = List.of("a|NULL|utf8mb4_bin");
        assertThatThrownBy(() -> merge(byWeight(), WEIGHED, List.of(shard, shard)))
                .hasMessageContaining("max_allowed_packet");
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "TIMESTAMP", "BIT", "JSON", "GEOMETRY", "VAR_STRING"})
    void refusesATypeWhoseTextDoesNotGiveItsOrder(ColumnType type) {
        assertThatThrownBy(() -> merge(sortedBy(by(0), 0), List.of(column(type)), List.of(List.of())))
                .hasMessageContaining("cannot answer this statement across shards");
    }

    @Test
    void failsWhenAShardIsOutOfOrder() {
        assertThatThrownBy(() -> merge(sortedBy(by(0), 0), INTEGER, List.of(List.of("2", "1"), List.of("3"))))
                .hasMessageContaining("not in order of c0");
    }

    @Test
    void failsWhenTheColumnsAreNotThosePlannedFor() {
        Pipeline pipeline = new Pipeline(by(0), List.of(), OptionalInt.of(2), 0, false);
        assertThatThrownBy(() -> merge(pipeline, INTEGER, List.of(List.of()))).hasMessageContaining("no longer");
    }

    @Test
    void dropsHiddenColumnsAfterFieldsOfAnyLength() {
        List<ColumnDefinition> columns = List.of(column(ColumnType.BLOB), column(ColumnType.LONG));
        List<String> values = IntStream.of(0, 250, 251, 65_535, 65_536, 1 << 24)
                .mapToObj("x"::repeat)
                .toList();
        List<List<String>> shards = values.stream()
                .map(value -> List.of(value + "|" + value.length()))
                .toList();
        assertThat(merge(sortedBy(by(1), 1), columns, shards).equals(values)).isTrue();
    }

    @Test
    void sortsWithinItsBudgetAndKeepsOnlyTheTopRows() {
        List<ColumnDefinition> columns = List.of(column(ColumnType.LONG), column(ColumnType.BLOB));
        String mebibyte = "x".repeat(1 << 20);
        List<List<String>> shards = List.of(
                IntStream.range(0, 70).mapToObj(i -> (70 - i) + "|" + mebibyte).toList());
        Pipeline pipeline = new Pipeline(List.of(), sorting().steps(), OptionalInt.empty(), 1, false);
        assertThat(merge(pipeline, new Limit(1, 2), columns, shards)).containsExactly("2", "3");
        assertThatThrownBy(() -> merge(pipeline, columns, shards)).hasMessageContaining("more than 64 MiB");
    }

    private static Pipeline sortedBy(List<SortKey> keys, int hidden) {
        return new Pipeline(keys, List.of(), OptionalInt.empty(), hidden, false);
    }

    private static Pipeline sorting() {
        return new Pipeline(List.of(), List.of(new Step.Sort(by(0))), OptionalInt.empty(), 0, false);
    }

    private static Pipeline byWeight() {
        Operand text = new Operand("text", 0, Map.of(Helper.WEIGHT, 1, Helper.COLLATION, 2), null);
        return sortedBy(List.of(new SortKey(text, false)), 2);
    }
}
