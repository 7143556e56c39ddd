package io.shardline.migration.verify;

import static org.assertj.core.api.Assertions.assertThat;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CausesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TEXT   | 'a '                | a                     | trailing space
            TEXT   | Ann                 | ann                   | letter case
            TEXT   | 5 €                 | 5 â‚¬                 | charset (UTF-8 read as a single-byte or GBK text)
            TEXT   | 你好                | 浣犲ソ                | charset (UTF-8 read as a single-byte or GBK text)
            TEXT   | hi 🙂?              | hi ??                 | charset (characters replaced)
            TEXT   | hi x                | hi ?                  |
            TEXT   | abcd                | ab                    | truncated
            TEXT   |                     | ''                    | NULL in the source only
            EXACT  | 1.256               | 1.260                 | rounding
            EXACT  | 14                  | 10                    |
            FLOAT  | 0.1                 | 0.10000000149011612   | float precision
            MOMENT | 2026-01-01 05:30:00 | 2026-01-01 00:00:00   | time zone (-05:30)
            MOMENT | 2026-01-01 00:00:00 | 2026-01-02 00:00:00   |
            MOMENT | 2026-01-01 00:00:00 | 2026-01-01 00:00:00.5 | fractional seconds
            MOMENT | 0000-00-00 00:00:00 | 2026-01-01 00:00:00   |
            """)
    void namesACauseOnlyWhereOneFits(Family family, @Nullable String source, String target, @Nullable String cause) {
        assertThat(Causes.of(family, source, target)).isEqualTo(cause);
    }
}
