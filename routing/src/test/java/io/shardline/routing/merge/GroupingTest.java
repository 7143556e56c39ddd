package io.shardline.routing.merge;

import static io.shardline.routing.merge.Shards.at;
import static io.shardline.routing.merge.Shards.by;
import static io.shardline.routing.merge.Shards.column;
import static io.shardline.routing.merge.Shards.merge;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.routing.merge.Aggregate.BitOperator;
import io.shardline.routing.merge.Condition.Relation;
import io.shardline.routing.merge.Condition.Side;
import io.shardline.routing.merge.Operand.Helper;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GroupingTest {
    private static final ColumnDefinition INTEGER = column(ColumnType.LONGLONG);
    private static final ColumnDefinition DECIMAL = column(ColumnType.NEWDECIMAL);
    private static final Aggregate.Average AVERAGE = new Aggregate.Average(at(0), sum(1), new Aggregate.Count(at(2)));

    @Test
    void combinesEachKeysPartials() {
        List<Aggregate> aggregates = List.of(
                new Aggregate.Count(at(1)),
                sum(2),
                new Aggregate.Extreme(at(3), false),
                new Aggregate.Extreme(at(4), true));
        Pipeline pipeline =
                new Pipeline(by(0), List.of(new Step.Group(by(0), aggregates)), OptionalInt.empty(), 0, false);
        List<List<String>> shards = List.of(
                List.of("NULL|1|NULL|NULL|NULL", "1|2|0.50|9|9", "2|1|1.00|1|1"),
                List.of("NULL|3|NULL|NULL|NULL", "1|0|NULL|NULL|NULL"),
                List.of("1|5|-0.75|10|10"));
        assertThat(merge(pipeline, List.of(INTEGER, INTEGER, DECIMAL, INTEGER, INTEGER), shards))
                .containsExactly("NULL|4|NULL|NULL|NULL", "1|7|-0.25|9|10", "2|1|1.00|1|1");
    }

    @Test
    void addsDecimalsOfAnySizeExactly() {
        Random random = new Random(3);
        for (int round = 0; round < 300; round++) {
            int scale = random.nextInt(4);
            int bits = 50 + random.nextInt(20);
            boolean negative = random.nextBoolean();
            List<BigDecimal> values = Stream.generate(() -> new BigDecimal(new BigInteger(bits, random), scale))
                    .map(value -> negative && random.nextInt(8) > 0 ? value.negate() : value)
                    .limit(40)
                    .toList();
            String[] rows = values.stream().map(BigDecimal::toPlainString).toArray(String[]::new);
            assertThat(total(List.of(sum(0)), 0, List.of(DECIMAL), rows))
                    .isEqualTo(values.stream()
                            .reduce(BigDecimal.ZERO, BigDecimal::add)
                            .toPlainString());
        }
    }

    /** The last case is the server's: nine decimals fill its word, and leave no digit to round by. */
    @ParameterizedTest
    @CsvSource({"1, 2, 4, 0.6667", "-1, 2, 4, -0.6667", "1, 39999, 4, 0.0001", "1.00000, 2, 9, 0.666666666"})
    void averagesTheSumOverTheCount(String partialSum, int secondCount, int decimals, String average) {
        List<ColumnDefinition> columns = List.of(column(ColumnType.NEWDECIMAL, decimals), DECIMAL, INTEGER);
        assertThat(total(List.of(AVERAGE), 2, columns, "0|" + partialSum + "|1", "0|" + partialSum + "|" + secondCount))
                .isEqualTo(average);
    }

    @Test
    void addsAllDigitsOfDoublesThatArePrintedRounded() {
        Aggregate sum = new Aggregate.Sum(new Operand("s", 0, Map.of(Helper.DOUBLE, 1), null), OptionalInt.empty());
        List<ColumnDefinition> columns = List.of(column(ColumnType.DOUBLE, 2), column(ColumnType.DOUBLE));
        assertThat(total(List.of(sum), 1, columns, "0.00|0.004", "0.00|0.004")).isEqualTo("0.01");
    }

    @Test
    void refusesASumOfValuesWithHiddenDigits() {
        List<Aggregate> sum = List.of(new Aggregate.Sum(at(0), OptionalInt.of(1)));
        List<ColumnDefinition> columns = List.of(DECIMAL, INTEGER);
        assertThat(total(sum, 1, columns, "0.2500|0", "NULL|NULL", "0.5000|0")).isEqualTo("0.7500");
        assertThatThrownBy(() -> total(sum, 1, columns, "0.3333|1", "0.3333|1")).hasMessageContaining("more digits");
    }

    @Test
    void foldsUnsignedBits() {
        List<Aggregate> bits = List.of(
                new Aggregate.Bits(at(0), BitOperator.AND),
                new Aggregate.Bits(at(1), BitOperator.OR),
                new Aggregate.Bits(at(2), BitOperator.XOR));
        List<ColumnDefinition> columns = Collections.nCopies(3, INTEGER);
        assertThat(total(bits, 0, columns, "18446744073709551615|9223372036854775808|6", "5|1|3"))
                .isEqualTo("5|9223372036854775809|5");
    }

    @Test
    void totalsNoRowsAsTheServerDoes() {
        List<Aggregate> aggregates =
                List.of(AVERAGE, new Aggregate.Extreme(at(3), true), new Aggregate.Bits(at(4), BitOperator.AND));
        assertThat(total(aggregates, 0, List.of(DECIMAL, DECIMAL, INTEGER, INTEGER, INTEGER)))
                .isEqualTo("NULL|NULL|0|NULL|18446744073709551615");
    }

    @Test
    void takesPlainColumnsFromAShardThatHadRows() {
        Step total = new Step.Total(List.of(new Aggregate.Count(at(1))), OptionalInt.of(2));
        Pipeline pipeline = new Pipeline(List.of(), List.of(total), OptionalInt.empty(), 1, false);
        List<List<String>> shards = List.of(List.of("NULL|0|0"), List.of("7|2|2"), List.of("NULL|0|0"));
        assertThat(merge(pipeline, Collections.nCopies(3, INTEGER), shards)).containsExactly("7|2");
    }

    @Test
    void countsEachDistinctValueOnceInOrderOrNot() {
        List<Aggregate> counts = List.of(
                new Aggregate.Distinct(new Aggregate.Count(at(0)), by(2), true),
                new Aggregate.Distinct(new Aggregate.Count(at(1)), by(3), false));
        Pipeline pipeline = new Pipeline(
                by(2), List.of(new Step.Total(counts, OptionalInt.empty())), OptionalInt.empty(), 2, false);
        List<List<String>> shards =
                List.of(List.of("0|1|NULL|8", "1|1|1|9", "1|0|2|NULL"), List.of("1|1|1|7", "1|1|2|9", "1|1|3|8"));
        assertThat(merge(pipeline, Collections.nCopies(4, INTEGER), shards)).containsExactly("3|3");
    }

    @Test
    void filtersUnderThreeValuedLogic() {
        Condition greater =
                new Condition.Comparison(new Side(at(0), null, false), Relation.GREATER, new Side(at(1), null, false));
        Condition condition = new Condition.Not(new Condition.And(List.of(greater, new Condition.Evaluated(2))));
        List<String> rows = List.of("10|9.5|1", "10|9.5|0", "9|9.5|NULL", "NULL|9.5|1", "NULL|9.5|0", "10|9.5|NULL");
        assertThat(filter(condition, List.of(INTEGER, DECIMAL, INTEGER), rows))
                .containsExactly("10|9.5|0", "9|9.5|NULL", "NULL|9.5|0");
    }

    @Test
    void refusesAComparisonThatDependsOnHowAnAverageIsRounded() {
        Condition equal =
                new Condition.Comparison(new Side(at(0), AVERAGE, false), Relation.EQUAL, new Side(at(3), null, false));
        List<ColumnDefinition> columns = List.of(DECIMAL, DECIMAL, INTEGER, DECIMAL);
        assertThat(filter(equal, columns, List.of("0.5000|1|2|0.5", "0.6667|2|3|0.5")))
                .containsExactly("0.5000|1|2|0.5");
        assertThatThrownBy(() -> filter(equal, columns, List.of("0.6667|2|3|0.6667")))
                .hasMessageContaining("rounding");
    }

    private static Aggregate.Sum sum(int column) {
        return new Aggregate.Sum(at(column), OptionalInt.empty());
    }

    private static String total(
            List<Aggregate> aggregates, int hidden, List<ColumnDefinition> columns, String... rows) {
        Pipeline pipeline = new Pipeline(
                List.of(),
                List.of(new Step.Total(aggregates, OptionalInt.empty())),
                OptionalInt.empty(),
                hidden,
                false);
        List<String> result = merge(pipeline, columns, List.of(List.of(), List.of(rows)));
        assertThat(result).hasSize(1);
        return result.get(0);
    }

    private static List<String> filter(Condition condition, List<ColumnDefinition> columns, List<String> rows) {
        Pipeline pipeline =
                new Pipeline(List.of(), List.of(new Step.Filter("", condition)), OptionalInt.empty(), 0, false);
        return merge(pipeline, columns, List.of(rows));
    }
}
