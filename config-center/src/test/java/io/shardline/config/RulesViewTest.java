package io.shardline.config;

import static io.shardline.config.ShopRules.TEXT;
import static io.shardline.config.ShopRules.edited;
import static io.shardline.config.ShopRules.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesViewTest {
    private static final String APP = "{password: \"${APP_PASSWORD}\", databases: [shop]}";

    private static RulesView view(String yaml) {
        return RulesView.of(new RulesDocument.Text(1, yaml), Map.of());
    }

    private static List<String> changes(String before, String after) {
        return view(after).changesSince(view(before));
    }

    @Test
    void whatIsShownMeansTheSameAndNeedsNoVariables() {
        String rules = "x-pool: &pool {pool: {size: 010}, max-lag: 1m30s}\n"
                + edited("replicas: []", "<<: *pool").replace("  ops:", "  \"null\": {password: ''}\n  x-ops:");

        assertThat(parse(view(rules).yaml())).isEqualTo(parse(rules));
        assertThat(view(rules).yaml()).contains("${APP_PASSWORD}", "x-ops:").doesNotContain("x-pool", "<<");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{password: hunter2}",
                "{\"password\": 'hunter2'}",
                "{\"pass\\x77ord\": hunter2}",
                "{password: \"hunter2${APP_PASSWORD}\"}",
                "{password: \"$${hunter2}\"}",
                "{password: x} # was hunter2",
                "{password: x, x-old: hunter2}",
                "{x-secret: &p hunter2, password: *p}",
                "{x-login: &l {password: hunter2}, <<: *l}",
                "{x-login: &l {password: hunter2}, <<: *l, password: other}",
                "{x-key: &k password, *k : hunter2}",
                "{password: &hunter2 x}",
                "\n    password: |\n      first\n      hunter2",
                "\n    password: >-\n      hunter2",
                "\n    password:\n      hunter2",
                "\n    ? password\n    : hunter2"
            })
    void noSpellingShowsAPassword(String user) {
        String rules = edited(APP, user);

        assertThat(List.of(view(rules).yaml(), view(rules).contents(), changes(TEXT, rules), changes(rules, TEXT))
                        .toString())
                .contains("(hidden)")
                .doesNotContain("hunter2");
    }

    @Test
    void aPasswordIsHiddenWhereverAnAliasCarriesIt() {
        String rules = edited("user: shardline, password: \"${DB_PASSWORD}\"", "user: &p hunter2, password: *p");

        assertThat(view(rules).yaml()).contains("user: (hidden), password: (hidden)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{pasword: hunter2}",
                "{password: &p hunter2, access: *p}",
                "{password: &p hunter2, *p : x}",
                "{password: x, access: admin password:hunter2}",
                "{password: x, databases: \"mysql://app:hunter2@db/shop\"}",
                "\n    password: x\n    access: admin\n      password:hunter2",
                "\n    password:hunter2: x",
                "\n    password=hunter2: x"
            })
    void faultyRulesHaveNoViewAndTheirErrorShowsNoPassword(String user) {
        assertThatThrownBy(() -> view(edited(APP, user)))
                .isInstanceOf(RulesException.class)
                .hasMessageStartingWith("line ")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void shownRulesCannotBeAppliedWithTheirPasswordsHidden() {
        String shown = view(edited(APP, "{password: hunter2}")).yaml();

        assertThatThrownBy(() -> parse(shown)).hasMessageContaining("users.app.password", "put the password back");
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            access: admin       | access: read-only       | ~ user ops, access: admin -> read-only
            , access: admin     | ^^                      | - user ops, access: admin
            ${OPS_PASSWORD}     | ${NEW_PASSWORD}         | ~ user ops, password: ${OPS_PASSWORD} -> ${NEW_PASSWORD}
            replicas: []        | replicas: [r1]          | ~ server db0, replicas: [] -> [r1]
            schema: shop_3      | schema: shop_9          | ~ shard shop.s3, schema: shop_3 -> shop_9
            default-shard: s0   | default-shard: s1       | ~ database shop, default-shard: s0 -> s1
            tables-per-shard: 2 | tables-per-shard: 4     | ~ layout shop.by-merchant, tables-per-shard: 2 -> 4 (for merchants)
            key: sku            | key: sku, indexes: name | + table shop.products, indexes: name
            """)
    void namesTheThingThatChanges(String from, String to, String change) {
        assertThat(changes(TEXT, edited(from, to))).containsExactly(change);
    }

    @Test
    void listsWholeThingsAndChangedPasswords() {
        assertThat(changes(edited(APP, "{password: a}"), edited(APP, "{password: b}")))
                .containsExactly("~ user app, password: changed");
        assertThat(changes(TEXT, edited("regions:", "zones:") + "\nproxy: {slow-query: 2s}"))
                .containsExactly(
                        "+ table shop.zones: {broadcast: true}",
                        "- table shop.regions: {broadcast: true}",
                        "+ proxy.slow-query: 2s");
    }

    @Test
    void anotherSpellingIsNoChange() {
        String clean = edited("replicas: []", "max-lag: 30s, pool: {size: 8}");
        String saved = edited("replicas: []", "pool: {size: \"8\"}, max-lag: 30000ms, replicas: ~")
                .replace("[shop]", "shop")
                .replace("\n", " # note\r\n");

        assertThat(changes(clean, saved)).isEmpty();
    }

    @Test
    void anOrderThatPlacesRowsIsAChange() {
        String layout = "{function: hash, shards: [s0, s1, s2, s3]}";

        assertThat(changes(
                        edited(layout, "{function: list, values: {s0: a, s1: b}}"),
                        edited(layout, "{function: list, values: {s1: b, s0: a}}")))
                .containsExactly("~ the order of entries");
    }
}
