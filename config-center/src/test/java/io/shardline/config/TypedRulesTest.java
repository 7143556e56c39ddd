package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tabs and sizes, as people type them. */
class TypedRulesTest {
    private static final String RULES = """
            # A character beyond 16 bits: \uD83D\uDE00
            users:
              app:
                password: secret

            servers:
              db0: {primary: "db0:3306", user: shardline, password: secret, disk: 1GB}
            databases: {shop: {shards: {s0: {server: db0, schema: shop_0}}}}
            """;

    private static Rules parse(String text) {
        return RulesParser.parse(text, Map.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"\t\n", "\t# why\n", " \t\r\n", "\n\t\n", "\n\t# why\n"})
    void tabsAroundCommentsAndAtTheEndsOfLinesMeanNothing(String lineEnd) {
        assertThat(parse(RULES.replace("\n", lineEnd).replace(": ", ":\t"))).isEqualTo(parse(RULES));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\tb", "'a\tb'", "\"a\tb\"", "|-\n      a\tb"})
    void aValueKeepsItsTabs(String password) {
        assertThat(parse(RULES.replaceFirst("secret", Matcher.quoteReplacement(password))))
                .isEqualTo(parse(RULES.replaceFirst("secret", Matcher.quoteReplacement("\"a\\tb\""))));
    }

    @Test
    void anEscapedTabDoesNotBecomeASpace() {
        assertThatThrownBy(() -> parse(RULES.replace("secret", "\"a\\\tb\""))).hasMessageContaining("backslash");
    }

    @Test
    void aTabThatIndentsIsRefused() {
        assertThatThrownBy(() -> parse(RULES.replace("    password", "  \tpassword")))
                .hasMessageContainingAll("line 4", "indent with spaces");
    }

    @ParameterizedTest
    @CsvSource({"1.5TB, 1649267441664", "0.5 GiB, 536870912", "2000000000, 2000000000"})
    void aSizeMayHaveAFraction(String size, long bytes) {
        assertThat(parse(RULES.replace("1GB", size)).server("db0").diskBytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.5", "0.0GB", "1.000GB", "999999999TB"})
    void aSizeThatIsUnclearOrOutOfRangeIsRefused(String size) {
        assertThatThrownBy(() -> parse(RULES.replace("1GB", size))).hasMessageContaining("is not a size");
    }
}
