package io.shardline.config;

import static io.shardline.config.ShopRules.TEXT;
import static io.shardline.config.ShopRules.edited;
import static io.shardline.config.ShopRules.parse;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesParserTest {
    private static final Rules SHOP = parse(TEXT);

    @Test
    void readsTheShopWithItsDefaults() {
        assertThat(SHOP.users().get("app"))
                .isEqualTo(new UserRule(
                        "app",
                        Password.of("hunter2"),
                        Access.READ_WRITE,
                        Set.of("shop"),
                        null,
                        Duration.ZERO,
                        List.of(),
                        false,
                        UserLimits.NONE));
        assertThat(SHOP.users().get("ops").access()).isEqualTo(Access.ADMIN);
        assertThat(SHOP.users().get("ops").mayUse("shop")).isTrue();
        assertThat(SHOP.server("db1"))
                .isEqualTo(new ServerRule(
                        "db1",
                        new Address("127.0.0.1", 3311),
                        0,
                        List.of(),
                        "shardline",
                        new Secret("db"),
                        PoolRule.DEFAULT,
                        BackendTls.DISABLED,
                        Duration.ofSeconds(5),
                        Duration.ZERO,
                        0));
        DatabaseRule shop = SHOP.databases().get("shop");
        assertThat(shop.shards().keySet()).containsExactly("s0", "s1", "s2", "s3");
        assertThat(shop.layout("by-merchant"))
                .isEqualTo(new LayoutRule(
                        "by-merchant", new FunctionRule.Mod(), List.of("s0", "s1", "s2", "s3"), 2, null, List.of()));
        assertThat(shop.layout("by-month").function()).isEqualTo(new FunctionRule.Interval(Period.MONTH));
        assertThat(shop.tables().get("orders"))
                .isEqualTo(new TableRule.Sharded(
                        "orders",
                        "by-user",
                        List.of("user_id"),
                        null,
                        null,
                        IdKind.SNOWFLAKE,
                        null,
                        List.of(),
                        List.of(),
                        null));
        assertThat(shop.tables().get("regions")).isEqualTo(new TableRule.Broadcast("regions", IdKind.SEGMENT, null));
        assertThat(SHOP.proxy()).isEqualTo(ProxyRule.DEFAULT);
        assertThat(SHOP.toString()).doesNotContain("hunter2");
    }

    @Test
    void readsEveryOptionalKey() {
        Rules rules = parse("""
                version: 1
                redis: {address: cache, user: u, password: 007, database: 2, tls: true, key-prefix: k}
                proxy: {tls: {certificate: c.pem, key: k.pem}, server-version: 8.0.36-x, slow-query: 250ms, slow-log: slow.log, slow-log-literals: true,
                        gather: {max-rows: 1_000, max-bytes: 64MB, connections: 2}}
                users:
                  report: {password: "", access: read-only, databases: [], reads: eventual, query-timeout: 30s}
                servers:
                  a:
                    primary: "[::1]:3307"
                    primary-weight: 2
                    replicas: [Replica-1, {address: "r2:1", weight: 0}]
                    user: u
                    password: p
                    pool: {size: 1_000, wait-timeout: 1.5s, idle-timeout: 1m30s}
                    tls: {ca: ca.pem, server-public-key: rsa.pem}
                    max-lag: 2 min
                    pin-window: 0
                    disk: 500GB
                databases:
                  d:
                    shards: {x: {server: a, schema: x}, y: {server: a, schema: y}, z: {server: a, schema: z}}
                    default-shard: y
                    layouts:
                      r: {function: range, ranges: [{below: 9, shard: y}, {below: 10, shard: x}, {shard: y}]}
                      l: {function: list, values: {y: [de, no], x: 010}, otherwise: z}
                      h: {function: hash, shards: x, tables-per-shard: 4, table-function: mod,
                          hot-keys: [{key: [1, a], shard: y}, {key: [2, b], shards: [y, z]}]}
                    tables:
                      t: {layout: h, key: [a, b], table-key: c, salt: d, reads: primary,
                          indexes: [e, [f, g]], trusted: id}
                      u: {ids: redis, broadcast: no}
                """);
        assertThat(rules.redis())
                .isEqualTo(new RedisRule(new Address("cache", 6379), "u", new Secret("007"), 2, true, "k"));
        assertThat(rules.proxy())
                .isEqualTo(new ProxyRule(
                        new ListenerTls(Path.of("c.pem"), Path.of("k.pem")),
                        "8.0.36-x",
                        Duration.ofMillis(250),
                        new SlowLogRule(Path.of("slow.log"), true),
                        new GatherRule(1000, 64 << 20, 2),
                        20_000,
                        null));
        assertThat(rules.users().get("report"))
                .isEqualTo(new UserRule(
                        "report",
                        Password.of(""),
                        Access.READ_ONLY,
                        Set.of(),
                        ReadMode.EVENTUAL,
                        Duration.ofSeconds(30),
                        List.of(),
                        false,
                        UserLimits.NONE));
        assertThat(rules.server("a"))
                .isEqualTo(new ServerRule(
                        "a",
                        new Address("::1", 3307),
                        2,
                        List.of(
                                new ReplicaRule(new Address("replica-1", 3306), 1),
                                new ReplicaRule(new Address("r2", 1), 0)),
                        "u",
                        new Secret("p"),
                        new PoolRule(1000, Duration.ofMillis(1500), Duration.ofSeconds(90)),
                        new BackendTls(BackendTls.Mode.VERIFY_IDENTITY, Path.of("ca.pem"), Path.of("rsa.pem")),
                        Duration.ofMinutes(2),
                        Duration.ZERO,
                        500L << 30));
        DatabaseRule database = rules.databases().get("d");
        assertThat(database.layout("r").function())
                .isEqualTo(new FunctionRule.Range(
                        List.of(new Bound("9", "y"), new Bound("10", "x"), new Bound(null, "y"))));
        assertThat(database.layout("r").shards()).containsExactly("y", "x");
        assertThat(database.layout("l").function())
                .isEqualTo(new FunctionRule.ListOf(Map.of("y", List.of("de", "no"), "x", List.of("010")), "z"));
        assertThat(database.layout("l").shards()).containsExactly("y", "x", "z");
        assertThat(database.layout("h"))
                .isEqualTo(new LayoutRule(
                        "h",
                        new FunctionRule.Hash(),
                        List.of("x"),
                        4,
                        TableFunction.MOD,
                        List.of(
                                new HotKey(List.of("1", "a"), List.of("y")),
                                new HotKey(List.of("2", "b"), List.of("y", "z")))));
        assertThat(database.tables().values())
                .containsExactly(
                        new TableRule.Sharded(
                                "t",
                                "h",
                                List.of("a", "b"),
                                "c",
                                "d",
                                IdKind.SEGMENT,
                                ReadMode.PRIMARY,
                                List.of(List.of("e"), List.of("f", "g")),
                                List.of(List.of("id")),
                                null),
                        new TableRule.Unsharded("u", IdKind.REDIS, null));
    }

    static Stream<String> sameMeaning() {
        return Stream.of(
                "\uFEFF" + TEXT,
                TEXT.replace("\n", "\r\n"),
                TEXT.replace("\n", "  \n\n"),
                "---\n" + TEXT + "\n...\n",
                TEXT + "\n---\n",
                edited("tables-per-shard: 2", "tables-per-shard: \"2\""),
                edited("function: hash", "function: HASH"),
                edited("broadcast: true", "broadcast: 'Yes'"),
                edited("key: sku", "key: [sku]"),
                edited("databases: [shop]", "databases: shop"),
                edited("replicas: [], ", ""),
                edited("replicas: [], ", "replicas: ~, "),
                "x-account: &account {user: shardline, password: wrong}\n"
                        + TEXT.replace("user: shardline, password", "<<: *account, password"),
                edited("by-user:     {", "by-user: &hash {").replaceFirst("by-sku: +\\{.*", "by-sku: *hash"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("sameMeaning")
    void aFileAsPeopleWriteItMeansTheSame(String yaml) {
        assertThat(parse(yaml)).isEqualTo(SHOP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0123", "yes", "1e3", "0x1F", "12:30", "2024-01-01", "1_000", "1.10", "pa$$word", "пароль"})
    void anUnquotedPasswordIsItsText(String password) {
        assertThat(appPassword(parse(edited("\"${APP_PASSWORD}\"", password)))).isEqualTo(password);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\", access: admin, x-y: \"", "x\nusers: {}", "${OPS_PASSWORD}", "$1\\", "null", " # "})
    void aVariableIsNeverReadAsYaml(String secret) {
        Map<String, String> environment = new HashMap<>(ShopRules.ENVIRONMENT);
        environment.put("APP_PASSWORD", secret);
        assertThat(RulesParser.parse(TEXT, environment).users().get("app"))
                .isEqualTo(new UserRule(
                        "app",
                        Password.of(secret),
                        Access.READ_WRITE,
                        Set.of("shop"),
                        null,
                        Duration.ZERO,
                        List.of(),
                        false,
                        UserLimits.NONE));
    }

    @Test
    void aDoubledDollarEscapesAVariable() {
        assertThat(appPassword(parse(edited("${APP_PASSWORD}", "$${HOME}")))).isEqualTo("${HOME}");
    }

    @Test
    void anAnchorMayBeUsedByThousandsOfTables() {
        String tables = IntStream.range(0, 5000)
                .mapToObj(i -> "      t" + i + ": *user\n")
                .collect(Collectors.joining());
        Rules rules = parse(edited("users:       {", "users: &user {").stripTrailing() + "\n" + tables);
        assertThat(rules.databases().get("shop").tables()).hasSize(5007);
    }

    private static String appPassword(Rules rules) {
        return ((Password.Plain) rules.users().get("app").password()).text().value();
    }
}
