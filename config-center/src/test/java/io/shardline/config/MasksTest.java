package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MasksTest {
    private static String rules(String userKeys) {
        return """
                users:
                  bi: {password: p, %s}
                servers:
                  db0: {primary: "127.0.0.1:1", user: u, password: p}
                databases:
                  shop: {shards: {s0: {server: db0, schema: p0}}}
                """.formatted(userKeys);
    }

    @Test
    void readsEachMaskAndHidesTheSecret() {
        String text = rules("masks: {t.a: phone, shop.t.b: Email, t.c: hash, t.d: null, t.e: 'null'}")
                + "proxy: {mask-secret: hunter2}";
        Rules rules = RulesParser.parse(text, Map.of());

        assertThat(rules.users().get("bi").masks().rules())
                .containsExactly(
                        new Masks.Rule(null, "t", "a", Mask.PHONE),
                        new Masks.Rule("shop", "t", "b", Mask.EMAIL),
                        new Masks.Rule(null, "t", "c", Mask.HASH),
                        new Masks.Rule(null, "t", "d", Mask.NULL),
                        new Masks.Rule(null, "t", "e", Mask.NULL));
        assertThat(rules.proxy().maskSecret()).isEqualTo(new Secret("hunter2"));
        assertThat(Shown.of(new YamlDocument(text, Map.of()).root()).brief())
                .contains("t.d: null")
                .doesNotContain("hunter2");
    }

    @Test
    void refusesAnEmptySecret() {
        String text = rules("masks: {t.a: hash}") + "proxy: {mask-secret: '${S}'}";
        assertThatThrownBy(() -> RulesParser.parse(text, Map.of("S", ""))).hasMessageContaining("is empty");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            masks: {phone: phone}                  | TABLE.COLUMN
            masks: {shpo.t.a: phone}               | no such database
            masks: {t.a: fone}                     | unknown value 'fone'
            masks: {t.a: phone, t.A: null}         | two masks
            masks: [t.a]                           | keys and values
            masks: ~                               | has no value
            masks: {t.a: phone}, access: admin     | cannot be masked
            """)
    void refuses(String keys, String message) {
        assertThatThrownBy(() -> RulesParser.parse(rules(keys), Map.of()))
                .isInstanceOf(RulesException.class)
                .hasMessageContaining(message);
    }
}
