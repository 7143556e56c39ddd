package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class RulesMergeTest {
    private static final String BASE = """
            users:
              app: {password: "${SECRET}"} # the application
              old: {password: '0123'}
            servers:
              db0: &first {primary: "h:1", user: u, password: p}
              db1: {<<: *first, primary: "h:2"}
            databases:
              shop:
                shards: {s0: {server: db0, schema: a}, s1: {server: db1, schema: b}}
                default-shard: s0
                layouts: {l: {function: hash, shards: [s0, s1]}}
            """;

    private static final String TARGET = BASE.replace("shards: [s0, s1]", "shards: [s0]")
            .replace(", s1: {server: db1, schema: b}", "")
            .replace("  db1: {<<: *first, primary: \"h:2\"}\n", "");

    private static Rules parse(String text) {
        return RulesParser.parse(text, Map.of("SECRET", "s"));
    }

    @Test
    void givesTheTargetItselfIfNothingButTheFormWasEdited() {
        assertThat(RulesMerge.merge(BASE, BASE + "# a note\n", TARGET)).isEqualTo(TARGET);
    }

    @Test
    void keepsWhatAnEditAddedChangedAndDeleted() {
        for (Map.Entry<String, String> edit : Map.of(
                        "users:\n", "users:\n  new: {password: \"a: #b\"}\n",
                        "'0123'", "'0456'",
                        "  old: {password: '0123'}\n", "",
                        "password: p}", "password: q}")
                .entrySet()) {
            String merged = RulesMerge.merge(BASE, BASE.replace(edit.getKey(), edit.getValue()), TARGET);
            assertThat(parse(merged)).isEqualTo(parse(TARGET.replace(edit.getKey(), edit.getValue())));
            assertThat(merged).contains("${SECRET}");
            assertThat(RulesMerge.merge(BASE, merged, TARGET)).isEqualTo(merged);
        }
    }

    @Test
    void letsTheEditWinWhereBothChangedOneValue() {
        String merged = RulesMerge.merge(BASE, BASE.replace("0123", "later"), TARGET.replace("0123", "earlier"));
        assertThat(parse(merged)).isEqualTo(parse(TARGET.replace("0123", "later")));
    }
}
