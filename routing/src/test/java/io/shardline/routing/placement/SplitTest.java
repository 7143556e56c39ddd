package io.shardline.routing.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.FunctionRule;
import io.shardline.config.HotKey;
import io.shardline.config.IdKind;
import io.shardline.config.LayoutRule;
import io.shardline.config.Period;
import io.shardline.config.Slice;
import io.shardline.config.SplitRule;
import io.shardline.config.TableRule;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitTest {
    private static final ZoneId ZONE = ZoneId.of("Asia/Shanghai");
    private static final LocalDate JANUARY = LocalDate.of(2026, 1, 1);
    private static final SplitRule MONTHLY =
            new SplitRule("at", Period.MONTH, ZONE, false, 1, java.time.Period.ofDays(30), Duration.ZERO);
    private static final Dialect UTC = dialect(ZoneId.of("UTC"));

    private static Dialect dialect(@Nullable ZoneId zone) {
        return new Dialect(
                CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 101100), zone == null ? null : zone.getRules());
    }

    private static Placement placement(String type, SplitRule rule, List<LocalDate> periods, HotKey... hot) {
        KeyColumn date = type.equals("timestamp")
                ? KeyColumn.timestamp("at", type, ZONE, true)
                : KeyColumn.of("at", type, null, true);
        return new Placement(
                "shop",
                new LayoutRule("l", new FunctionRule.Mod(), List.of("s0", "s1"), 1, null, List.of(hot)),
                new TableRule.Sharded(
                        "t", "l", List.of("id"), null, null, IdKind.SEGMENT, null, List.of(), List.of(), rule),
                name -> name.equals("at") ? date : KeyColumn.of(name, "int", null, false),
                periods);
    }

    private static Placement monthly(String type) {
        return placement(type, MONTHLY, List.of(JANUARY, JANUARY.plusMonths(1), JANUARY.plusMonths(3)));
    }

    private static int tableOf(Placement placement, String date, Dialect dialect) {
        return placement.tableFor(
                new Key.Whole(1),
                Objects.requireNonNull(placement.columns().get(1).stored(Literal.text(date), dialect)));
    }

    @ParameterizedTest
    @CsvSource({
        "datetime, 2026-01-31 23:59:59, 3",
        "datetime, 2026-02-01, 5",
        "date, 2026-04-30, 7",
        "date, 0000-00-00, 1",
        "timestamp, 2026-01-31 15:59:59, 3",
        "timestamp, 2026-01-31 16:00:00, 5",
        "timestamp, 1969-01-01, 1",
        "varbinary(10), 2026-02-28, 5",
        "varbinary(10), '', 1",
        "int, 20260401, 7",
        "int, 0, 1"
    })
    void rowsLieWhereVersionOnePutsThem(String type, String date, int table) {
        assertThat(tableOf(monthly(type), date, UTC)).isEqualTo(table);
    }

    @Test
    void namesAndFingerprintsAreThoseOfVersionOne() {
        assertThat(monthly("datetime").fingerprint())
                .isEqualTo(
                        "v1 mod(2) tables=s0,s1 key-columns=1 types=number split=v1:month:yyyy-MM-dd@1:datetime columns=id,at");
        assertThat(monthly("timestamp").fingerprint()).contains("split=v1:month:yyyy-MM-dd@1:timestamp:Asia/Shanghai ");
        Slice retired = new Slice.Retired(JANUARY, Instant.ofEpochSecond(1_800_000_000));
        assertThat(List.of(Slice.Fixed.UNDATED, Slice.Fixed.SPARE, new Slice.Live(JANUARY), retired))
                .map(slice -> slice.suffix(Period.MONTH))
                .containsExactly("_undated", "_spare", "_202601", "_202601$r1800000000");
        assertThat(Slice.dated("t_3_20260101$r1800000000", Period.DAY)).isEqualTo(retired);
        assertThat(Slice.dated("t_20260101", Period.MONTH)).isNull();
    }

    @Test
    void aHotKeyChangesOnlyItsOwnTableInEachSlice() {
        Placement plain = monthly("date");
        Placement hot = placement("date", MONTHLY, List.of(JANUARY), new HotKey(List.of("7"), List.of("s2")));

        assertThat(hot.hasPeriodsLike(plain)).isTrue();
        assertThat(hot.contents(plain))
                .hasSize(3)
                .startsWith(plain.contents(hot).get(0))
                .doesNotContain(plain.contents(hot).get(1));
    }

    @Test
    void aPeriodExpiresOnlyOnceAllOfItIsOlderThanKeep() {
        assertThat(MONTHLY.isExpired(JANUARY, LocalDate.of(2026, 3, 2))).isFalse();
        assertThat(MONTHLY.isExpired(JANUARY, LocalDate.of(2026, 3, 3))).isTrue();
    }

    @Test
    void aRowAsksForItsPeriodUnlessItHasNoDate() {
        assertThatThrownBy(() -> tableOf(monthly("date"), "2026-03-09", UTC))
                .isInstanceOfSatisfying(
                        MissingPeriods.class,
                        missing -> assertThat(missing.periods()).containsExactly(JANUARY.plusMonths(2)));
        assertThatThrownBy(() -> tableOf(monthly("varbinary(10)"), "2026-1-31", UTC))
                .hasMessageContaining("no date");
        assertThatThrownBy(() -> tableOf(monthly("timestamp"), "2026-01-09", dialect(null)))
                .hasMessageContaining("time_zone");
    }

    @ParameterizedTest
    @CsvSource({
        "datetime, yyyy-MM-dd HH:mm:ss",
        "timestamp, yyyy-MM-dd HH:mm:ss",
        "varbinary(10), yyyy-MM-dd",
        "int, yyyyMMdd"
    })
    void pruningKeepsTheTableOfEveryMatchingRow(String type, String pattern) {
        LocalDate first = LocalDate.of(2026, 10, 28);
        Placement placement = placement(
                type,
                new SplitRule("at", Period.DAY, ZONE, false, 1, null, Duration.ZERO),
                first.minusDays(2).datesUntil(first.plusDays(12)).toList());
        KeyColumn column = placement.columns().get(1);
        Split split = Objects.requireNonNull(placement.split());
        DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern);
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            // Its clocks go back on the first of November.
            Dialect writer = dialect(ZoneId.of("America/New_York"));
            Dialect reader = random.nextBoolean() ? writer : dialect(null);
            LocalDateTime row = first.atStartOfDay().plusMinutes(30L * random.nextInt(8 * 48));
            Literal low = Literal.text(row.minusMinutes(30L * random.nextInt(3)).format(format));
            Literal high = Literal.text(row.plusMinutes(30L * random.nextInt(3)).format(format));
            Literal day = Literal.text(row.toLocalDate().toString());
            Literal nextDay = Literal.text(row.toLocalDate().plusDays(1).toString());
            int table = tableOf(placement, row.format(format), writer);
            for (KeySet values : List.of(
                    column.equalTo(Literal.text(row.format(format)), reader),
                    column.above(low, true, reader),
                    column.below(high, true, reader),
                    column.between(low, high, reader),
                    split.onDates(Split.DATE.equalTo(day, reader), reader),
                    split.onDates(Split.DATE.below(nextDay, false, reader), reader))) {
                assertThat(placement.tables(KeySet.ANY, values).get(table))
                        .as("%s", row)
                        .isTrue();
            }
            assertThat(placement
                            .tables(KeySet.of(new Key.Whole(1)), split.onDates(Split.DATE.equalTo(day, writer), writer))
                            .cardinality())
                    .isEqualTo(type.equals("timestamp") ? 2 : 1);
        }
    }
}
