package io.shardline.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LikePatternTest {
    @ParameterizedTest
    @CsvSource({
        "s_, S1, true",
        "s_, s, false",
        "s\\_, s1, false",
        "s\\_, s_, true",
        "%, '', true",
        "%aab%c, aaabxcc, true",
        "%a%b, abc, false",
        "a.*, abc, false",
        "_, 😀, true"
    })
    void matchesAsSqlDoes(String pattern, String text, boolean matches) {
        assertThat(new LikePattern(pattern).matches(text)).isEqualTo(matches);
    }
}
