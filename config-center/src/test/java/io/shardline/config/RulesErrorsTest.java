package io.shardline.config;

import static io.shardline.config.ShopRules.TEXT;
import static io.shardline.config.ShopRules.edited;
import static io.shardline.config.ShopRules.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesErrorsTest {
    private static final String SKU = "by-sku:      {function: hash, shards: [s0, s1, s2, s3]}";

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            shards: [s0, s1, s2, s3]} | shard: [s0]} | line 21, databases.shop.layouts.by-user.shard: unknown key 'shard'; did you mean 'shards'?
            default-shard: s0 | default_shard: s0 | unknown key 'default_shard'; did you mean 'default-shard'?
            default-shard: s0 | default-shard: s9 | line 18, databases.shop.default-shard: there is no shard 's9'; expected one of: s0, s1, s2, s3
            default-shard: s0 | ^^ | line 12, databases.shop: the key 'default-shard' is missing
            layout: by-sku | layout: by-skus | there is no layout 'by-skus'; did you mean 'by-sku'?
            server: db1 | server: db2 | there is no server 'db2'
            databases: [shop] | databases: [shopp] | did you mean 'shop'?
            databases: [shop] | databases: ~ | users.app.databases: has no value
            order_items: | orders: | line 29, databases.shop.tables: duplicate key 'orders', first given on line 28
            order_items: | Orders: | differs from 'orders' only in case
            order_items: | merchants_7: | also the name of a physical table of 'merchants'
            order_items: | shop.order_items: | give one bare name
            order_items: | order_items\u200B: | <U+200B>
            merchants: | m23456789012345678901234567890123456789012345678901234567890123: | with the suffix _0
            schema: shop_1 | schema: SHOP_0 | already holds shard s0 of shop
            schema: shop_1 | schema: mysql | 'mysql' is reserved
            schema: shop_1 | schema: _shardline | '_shardline' is reserved
            ${DB1_PORT} | ${DB0_PORT} | 127.0.0.1:3310 is also given on line 8
            ${DB1_PORT} | 70000 | the port must be from 1 to 65535
            ${DB1_PORT} | ${EMPTY} | not an address
            ${DB1_PORT} | 1/?allowLocalInfile=true | not an address
            ${DB1_PORT} | ${DB9_PORT} | line 9, servers.db1.primary: the environment variable DB9_PORT is not set
            ${DB1_PORT} | ${DB1_PORT:-3306} | does not start a ${NAME}
            ${APP_PASSWORD} | $APP_PASSWORD | without braces
            ${APP_PASSWORD} | ${EMPTY} | would let anyone log in
            "${APP_PASSWORD}" | ${APP_PASSWORD} | write "${NAME}" in quotes
            replicas: [] | max-lag: 30 | '30' is not a duration
            replicas: [] | max-lag: 1M | '1M' is not a duration
            replicas: [] | pool: {size: 0} | '0' is not a whole number from 1
            replicas: [] | tls: ~ | servers.db0.tls: has no value
            replicas: [] | tls: {mode: required, ca: ca.pem} | checks no certificate
            access: admin | access: readonly | did you mean 'read-only'?
            function: mod | function: modulo | expected one of: hash, mod, range, list, interval
            every: month, | ^^ | the key 'every' is missing
            function: mod | function: mod, every: day | every: has no meaning here
            [s0, s1, s2, s3] | [s0, s1, s1, s3] | shard 's1' is listed twice
            [s0, s1, s2, s3] | [] | the list is empty
            {broadcast: true} | ^^ | tables.regions: has no value
            {broadcast: true} | {broadcast: true, key: id} | a broadcast table has no layout or key
            {broadcast: true} | {key: id} | the key 'layout' is missing
            ids: snowflake | ids: redis | the rules name no Redis
            {broadcast: true} | {indexes: [a]} | only a sharded table has global indexes
            key: sku | key: sku, indexes: [[a, b], [B, a]] | these columns are listed twice
            key: merchant_id | key: [a, b] | needs 'function: hash'
            key: sku | key: "a, b" | as in [tenant_id, user_id]
            key: sku | key: sku, table-key: id | set 'tables-per-shard' above 1
            """)
    void namesThePlaceAndTheFix(String from, String to, String message) {
        assertRejected(edited(from, to), message);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            range, ranges: [{below: 10, shard: s0}, {below: 9, shard: s1}] | overlaps the one before it
            range, ranges: [{below: 10, shard: s0}, {below: 10.0, shard: s1}] | overlaps the one before it
            range, ranges: [{below: 2025-01-01, shard: s0}, {below: 2024-01-01, shard: s1}] | overlaps the one before it
            range, ranges: [{shard: s0}, {below: 9, shard: s1}] | put that one last
            list, values: {s0: [a, b], s1: [b]} | 'b' is already listed for shard s0
            list, values: {s7: [a]} | there is no shard 's7'
            mod, shards: [s0], tables: 2, table-names: {table} | put the pattern in quotes
            mod, shards: [s0], tables: 2, table-names: "{table}_{n}" | a pattern's fields are {table}, {index}
            mod, shards: [s0], tables: 2, table-names: "{table}_{shard}" | gives two tables of shard s0 the name 'TABLE_0'
            mod, shards: [s0], tables: 2, table-names: "{table}_{yyyy}" | only a table for each period has a date
            mod, shards: [s0], tables: 2, table-names: "merchants_{index}" | also the name of a physical table of 'merchants'
            mod, shards: [s0], tables: 2, tables-per-shard: 2 | 'tables' gives the number of all tables
            mod, shards: [s0], tables-per-shard: 4, block: 3 | must divide the number of tables on a shard, 4
            hash, shards: [s0], negative-keys: absolute | the layout takes no remainder
            hash, shards: [s0], from: 2026 | neither 'function' nor 'table-function' is interval
            interval, shards: [s0], every: month, from: 2026-01 | the key 'until' is missing
            interval, shards: [s0], every: month, from: 2026-01-02, until: 2027 | first day of a period, such as 2026-01-01
            interval, shards: [s0], every: month, from: 202601, until: 2027 | '202601' is not a date
            interval, shards: [s0], every: day, from: 2000, until: 2027 | must be 2 to 4096 periods after 'from'
            list, values: {s0: [null]} | has no value
            hash, shards: s0, hot-keys: [{key: 1, shard: s1}, {key: 1, shard: s2}] | listed twice
            hash, shards: s0, hot-keys: [{key: 1}] | give either 'shard'
            hash, shards: s0, hot-keys: [{key: [1, 2], shard: s1}] | give one value for each column
            hash, shards: s0, hot-keys: [{key: 1, shards: [s1, s2]}] | add 'salt'
            """)
    void refusesAFaultyLayout(String layout, String message) {
        assertRejected(edited(SKU, "by-sku: {function: " + layout + "}"), message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n\n", "# nothing\n", "---\n", "null"})
    void refusesAnEmptyDocument(String yaml) {
        assertRejected(yaml, "the rules are empty");
    }

    @Test
    void refusesWhatIsNotOneMappingOfThisFormat() {
        assertRejected("```yaml\n" + TEXT, "line 1: a Markdown fence");
        assertRejected(edited("default-shard: ", "default-shard:\u00A0"), "line 18: a no-break space");
        assertRejected(edited("\"${APP_PASSWORD}\"", "“secret”"), "typographic quote");
        assertRejected("[a]", "must hold keys and values");
        assertRejected(TEXT + "\n---\nusers: {}", "a second YAML document");
        assertRejected("version: 2\nnovelty: 1\n" + TEXT, "reads rules of format 1, not '2'");
        assertRejected(edited("  app:", "\tapp:"), "line 4, column 1: a tab; indent with spaces");
        assertRejected("users:\n  app:\n    password:\u00A0x\n    access: admin\n", "line 3: a no-break space");
        assertRejected(edited("  app:", "  app\0:"), "line 4: a control character");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{password: *hunter2}",
                "{password: !hunter2 x}",
                "{password: !!hunter2 x}",
                "{password: &hunter2 }",
                "{password: a,hunter2}",
                "{password:hunter2}",
                "{password: [hunter2]}",
                "{password: @hunter2}",
                "{password: \"hunter2}",
                "{password: \"a\\hunter2\"}",
                "{password: \"${hunter2\"}",
                "{password: !a!hunter2 x}",
                "hunter2",
                "{password: x, access: \"${APP_PASSWORD}\"}",
                "\n    password: hunter2: x",
                "\n    password:hunter2\n    access: admin"
            })
    void neverShowsAPassword(String user) {
        assertThatThrownBy(() -> parse(edited("{password: \"${APP_PASSWORD}\", databases: [shop]}", user)))
                .isInstanceOf(RulesException.class)
                .hasNoCause()
                .hasMessageStartingWith("line ")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void refusesDocumentsThatWouldNeverEnd() {
        assertRejected("&self {<<: *self}", "merges a mapping into itself");
        assertRejected("a: " + "[".repeat(100_000), "Nesting Depth");
        String bomb = IntStream.range(1, 30)
                .mapToObj(i -> "x-%d: &m%d {<<: [*m%d, *m%3$d, *m%3$d]}\n".formatted(i, i, i - 1))
                .collect(Collectors.joining("", "x-0: &m0 {x-a: 1}\n", "<<: *m29\n"));
        assertRejected(bomb, "use fewer aliases");
    }

    @Test
    void everyTruncationIsReadOrRefusedWithAMessage() {
        for (int length = 0; length < TEXT.length(); length++) {
            try {
                assertThat(parse(TEXT.substring(0, length)).databases()).containsKey("shop");
            } catch (RulesException refused) {
                assertThat(refused).hasMessageFindingMatch("^(line \\d+|the rules are empty)");
            }
        }
    }

    private static void assertRejected(String yaml, String message) {
        assertThatThrownBy(() -> parse(yaml)).isInstanceOf(RulesException.class).hasMessageContaining(message);
    }
}
