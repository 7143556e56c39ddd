package io.shardline.routing;

import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A router and a session, on layouts whose tables can be told by eye: key k of {@code users} is on shard k mod 4. */
final class TestRouter implements SessionView {
    private static final String RULES = """
            users:
              app: {password: secret, databases: [shop, crm]}
              viewer: {password: secret, access: read-only, reads: eventual}
            servers:
              db0: {primary: "127.0.0.1:1", user: u, password: p}
              db1: {primary: "127.0.0.1:2", user: u, password: p}
            databases:
              shop:
                shards:
                  s0: {server: db0, schema: p0}
                  s1: {server: db0, schema: p1}
                  s2: {server: db1, schema: p2}
                  s3: {server: db1, schema: p3}
                default-shard: s0
                layouts:
                  by-user: {function: mod, shards: [s0, s1, s2, s3]}
                  by-merchant: {function: mod, shards: [s0, s2], tables-per-shard: 2}
                  by-month: {function: interval, every: month, shards: [s0, s1, s2, s3]}
                tables:
                  users: {layout: by-user, key: uid}
                  orders: {layout: by-user, key: uid, indexes: [mid]}
                  items: {layout: by-user, key: uid}
                  merchants: {layout: by-merchant, key: mid, reads: primary}
                  sales: {layout: by-merchant, key: mid, table-key: day}
                  views: {layout: by-month, key: at}
                  regions: {broadcast: true}
              crm:
                shards:
                  c0: {server: db0, schema: q0}
                default-shard: c0
              hr:
                shards:
                  h0: {server: db1, schema: r0}
                default-shard: h0
            """;

    /** The first column is the primary key; {@code id} is AUTO_INCREMENT. */
    private static final Map<String, Map<String, TableSchema>> TABLES = Map.of(
            "shop",
            Map.of(
                    "users", table("uid", "rid", "score"),
                    "orders", table("id", "uid", "mid", "amount"),
                    "items", table("uid", "line"),
                    "merchants", table("mid", "rid"),
                    "sales", table("mid", "day"),
                    "views", table("at", "uid"),
                    "regions", table("rid", "parent"),
                    "notes", table("id", "uid")),
            "crm",
            Map.of("notes", table("id", "uid")),
            "hr",
            Map.of("staff", table("id")));

    private final Router router;
    private final PlanContext context;

    TestRouter() {
        this("app", "shop");
    }

    TestRouter(String user, @Nullable String database, SqlMode... modes) {
        this(new ServerVersion(true, 101119), user, database, modes);
    }

    TestRouter(ServerVersion version, String user, @Nullable String database, SqlMode... modes) {
        Rules rules = RulesParser.parse(RULES, Map.of());
        Set<String> indexes =
                Topology.build(rules, catalog(Set.of())).database("shop").table("orders").indexes().stream()
                        .map(GlobalIndex::name)
                        .collect(Collectors.toSet());
        Topology topology = Topology.build(rules, catalog(indexes));
        Dialect dialect = new Dialect(CharacterSet.UTF8MB4, Set.of(modes), version);
        router = new Router(topology);
        context = new PlanContext(
                topology.rules().users().get(user), database, dialect, "utf8mb4_general_ci", CharacterSet.UTF8MB4);
    }

    private static Catalog catalog(Set<String> completeIndexes) {
        return new Catalog(TABLES, Map.of(), Map.of(), Map.of(), Map.of("shop", completeIndexes));
    }

    private static TableSchema table(String... names) {
        List<ColumnSchema> columns = Stream.of(names)
                .map(name -> {
                    String type = name.equals("at") ? "datetime" : "int";
                    boolean nullable = name.equals("rid") && !name.equals(names[0]);
                    return new ColumnSchema(
                            name, type, type, null, null, nullable, null, name.equals("id"), false, false, false);
                })
                .toList();
        return new TableSchema(columns, List.of(List.of(names[0])), false);
    }

    Tokens lex(String sql) {
        return Lexer.lex(sql, context.dialect());
    }

    @Nullable
    Plan cached(String sql) {
        return router.cached(lex(sql), this);
    }

    /** The plan, from the cache if it is there. */
    Plan plan(String sql) {
        Plan cached = cached(sql);
        return cached != null ? cached : router.plan(lex(sql), this);
    }

    Route route(String sql) {
        return plan(sql).bind(lex(sql), this);
    }

    @Override
    public PlanContext context() {
        return context;
    }

    @Override
    public byte[] sqlFor(SessionReference reference) {
        return ("<" + reference.value() + ">").getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public long selectLimit() {
        return -1;
    }

    @Override
    public boolean inTransaction() {
        return false;
    }

    @Override
    public boolean locksGaps() {
        return true;
    }

    @Override
    public int divPrecisionIncrement() {
        return 4;
    }
}
