package io.shardline.routing.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberTextTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "-0.0, 0",
        "2e-3, 0.002",
        "1e14, 100000000000000",
        "1e15, 1e15",
        "2e23, 2e23",
        "1234567890123456.7, 1234567890123456.8",
        "123456789012345678, 1.2345678901234568e17",
        "1.5e-15, 0.0000000000000015",
        "-1e-16, -1e-16",
        "0.30000000000000004, 0.30000000000000004"
    })
    void printsDoublesAsTheServerDoes(double value, String text) {
        assertThat(NumberText.floating(value)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({
        "7.700000166893005, 2, 7.70",
        "2.675, 2, 2.67",
        "1e23, 1, 100000000000000000000000.0",
        "-0.001, 2, -0.00"
    })
    void printsFixedDecimalsAsTheServerDoes(double value, int decimals, String text) {
        assertThat(NumberText.fixed(value, decimals)).isEqualTo(text);
    }

    @Test
    void readsAnExponentInEitherCase() {
        Row row = new Row(3).load(Shards.encode("9.9E-21|1.6777216E7|16777216"));

        assertThat(NumberText.compare(row, 0, row, 1)).isNegative();
        assertThat(NumberText.compare(row, 1, row, 2)).isZero();
    }

    @Test
    void comparesAnyTwoNumbersByValue() {
        Random random = new Random(1);
        for (int i = 0; i < 50_000; i++) {
            String a = number(random);
            String b = number(random);
            assertThat(Integer.signum(NumberText.compare(row(a), 0, row(b), 0)))
                    .as("%s against %s", a, b)
                    .isEqualTo(new BigDecimal(a).compareTo(new BigDecimal(b)));
        }
    }

    @Test
    void comparesIntegersAndTimesByValue() {
        assertAscending(List.of("-9223372036854775808", "-10", "-9", "0", "00007", "10", "18446744073709551615"));
        assertAscending(List.of(
                "-838:59:59", "-100:00:00", "-99:59:59", "-00:00:01", "00:00:00", "00:59:00", "09:00:00", "100:00:00"));
    }

    private static void assertAscending(List<String> values) {
        for (int i = 0; i < values.size(); i++) {
            for (int j = 0; j < values.size(); j++) {
                assertThat(Integer.signum(NumberText.compareFixed(row(values.get(i)), row(values.get(j)), 0)))
                        .as("%s against %s", values.get(i), values.get(j))
                        .isEqualTo(Integer.compare(i, j));
            }
        }
    }

    private static String number(Random random) {
        BigDecimal value = BigDecimal.valueOf(random.nextInt(241) - 120, random.nextInt(4));
        return switch (random.nextInt(4)) {
            case 0 ->
                NumberText.floating(
                        value.scaleByPowerOfTen(random.nextInt(41) - 20).doubleValue());
            case 1 -> "00" + value.abs().toPlainString();
            case 2 -> "-" + value.abs().toPlainString();
            default -> value.toPlainString();
        };
    }

    private static Row row(String text) {
        return new Row(1).load(Shards.encode(text));
    }
}
