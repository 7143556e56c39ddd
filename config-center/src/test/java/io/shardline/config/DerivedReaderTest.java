package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DerivedReaderTest {
    private static DerivedRule read(String table) {
        return RulesParser.parse("""
                users: {app: {password: p}}
                servers: {db0: {primary: h, user: u, password: p}}
                databases:
                  shop:
                    shards: {s0: {server: db0, schema: p0}}
                    tables:
                      d:
                """ + table.indent(8), Map.of())
                .databases()
                .get("shop")
                .derived()
                .get("d");
    }

    @Test
    void aTableIsLiveAndReconciledDailyUnlessItSaysOtherwise() {
        DerivedRule plain = read("derived: {select: SELECT 1}");
        DerivedRule nightly = read("derived: {select: SELECT 1, refresh: full, at: 2:30}");

        assertThat(plain.refresh()).isEqualTo(new Refresh.Live());
        assertThat(plain.reconcile()).isEqualTo(new Schedule(Duration.ofDays(1), null));
        assertThat(nightly.refresh())
                .isEqualTo(new Refresh.Full(new Schedule(Duration.ofDays(1), LocalTime.of(2, 30))));
        assertThat(nightly.reconcile()).isNull();
        assertThat(read("derived: {select: SELECT 1, reconcile: never}").reconcile())
                .isNull();
    }

    @Test
    void runsKeepStepWithTheirTimeOfDay() {
        Schedule schedule = new Schedule(Duration.ofHours(6), LocalTime.of(20, 30));

        assertThat(schedule.after(Instant.parse("2026-03-01T01:00:00Z"))).isEqualTo("2026-03-01T02:30:00Z");
        assertThat(schedule.after(Instant.parse("2026-03-01T02:30:00Z"))).isEqualTo("2026-03-01T08:30:00Z");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            derived: {refresh: live}                                   | the key 'select' is missing
            derived: {select: x, refresh: ful}                         | full
            derived: {select: x, refresh: full}                        | the key 'every' is missing
            derived: {select: x, refresh: incremental, every: 1m}      | the key 'by' is missing
            derived: {select: x, every: 1m}                            | a live table has no schedule
            derived: {select: x, by: at}                               | only 'refresh: incremental' goes by a column
            derived: {select: x, refresh: full, at: 24:00}             | is not a time of day
            derived: {select: x, refresh: full, at: 1:00, reconcile: 1h} | nothing to reconcile
            {ids: uuid, derived: {select: x}}                          | takes its keys from its SELECT
            """)
    void faultsNameTheirRemedy(String table, String message) {
        assertThatThrownBy(() -> read(table)).hasMessageContaining("line 8").hasMessageContaining(message);
    }

    @Test
    void aCommentThatFoldingWouldExtendIsRefused() {
        String table = "derived:\n  select: >\n    SELECT '#' FROM t -- all of them\n    WHERE paid";

        assertThatThrownBy(() -> read(table)).hasMessageContaining("the comment would swallow what follows");
        assertThat(read(table.replace(">", "|")).select()).endsWith("\nWHERE paid");
        assertThat(read(table.replace("-- all of them", "/* -- */")).select()).endsWith("*/ WHERE paid");
    }
}
