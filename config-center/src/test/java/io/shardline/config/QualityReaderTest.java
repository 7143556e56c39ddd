package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.LocalTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QualityReaderTest {
    private static QualityRule read(String quality) {
        return ShopRules.parse(ShopRules.edited("broadcast: true", "broadcast: true, quality: " + quality))
                .databases()
                .get("shop")
                .quality()
                .get("regions");
    }

    @Test
    void eachColumnAndKeyIsACheckOfItsOwn() {
        QualityRule rule = read(
                "{row-swing: 150%, null-rate: {Email: 0.5 %, b: 0}, duplicates: [a, [b, c], {key: [d, e], limit: 5%}]}");

        assertThat(rule.checks())
                .extracting(check -> check.name() + " " + check.limit())
                .containsExactly(
                        "row-swing 1.50",
                        "null-rate(email) 0.005",
                        "null-rate(b) 0",
                        "duplicates(a) 0",
                        "duplicates(b,c) 0",
                        "duplicates(d,e) 0.05");
    }

    @Test
    void checksRunHourlyUnlessTheRulesSayOtherwise() {
        assertThat(read("{duplicates: a}").schedule()).isEqualTo(new Schedule(Duration.ofHours(1), null));
        assertThat(read("{duplicates: a, at: 2:30}").schedule())
                .isEqualTo(new Schedule(Duration.ofDays(1), LocalTime.of(2, 30)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {every: 1h}                     | checks nothing
            {row-swing: 0.2}                | is not a percentage
            {row-swing: -5%}                | is not a percentage
            {nullrate: {a: 1%}}             | null-rate
            {null-rate: [a]}                | give each column with its limit
            {null-rate: {a: 101%}}          | at most 100%
            {null-rate: {a: 1%, A: 2%}}     | checked twice
            {duplicates: []}                | the list is empty
            {duplicates: 'a, b'}            | give a bare column name
            {duplicates: [[a, a]]}          | names a column twice
            {duplicates: {key: a}}          | the key 'limit' is missing
            {duplicates: a, every: 0s}      | at least 1ms
            """)
    void faultsNameTheirRemedy(String quality, String message) {
        assertThatThrownBy(() -> read(quality))
                .hasMessageContaining("regions.quality")
                .hasMessageContaining(message);
    }
}
