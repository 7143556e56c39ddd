package io.shardline.routing.schema;

import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Database {@code shop} on shards s0 to s3, in schemas p0 to p3, and a session of its user. */
public final class TestTopology implements SessionView {
    private static final Dialect DIALECT = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 101119));

    private final Topology topology;

    public TestTopology(String layoutsAndTables, Map<String, TableSchema> tables) {
        topology = Topology.build(
                rules(layoutsAndTables),
                new Catalog(Map.of("shop", tables), Map.of(), Map.of("shop", "latin1_swedish_ci"), Map.of(), Map.of()));
    }

    public static Rules rules(String layoutsAndTables) {
        return RulesParser.parse("""
                users:
                  app: {password: secret}
                servers:
                  db0: {primary: "127.0.0.1:1", user: u, password: p}
                databases:
                  shop:
                    shards:
                      s0: {server: db0, schema: p0}
                      s1: {server: db0, schema: p1}
                      s2: {server: db0, schema: p2}
                      s3: {server: db0, schema: p3}
                    default-shard: s0
                """ + layoutsAndTables.indent(4), Map.of());
    }

    public static ColumnSchema column(String name, String type, String defaultValue, boolean autoIncrement) {
        return new ColumnSchema(
                name,
                type.replaceFirst("\\(.*", ""),
                type,
                null,
                null,
                false,
                defaultValue,
                autoIncrement,
                false,
                false,
                false);
    }

    public static Tokens lex(String sql) {
        return Lexer.lex(sql, DIALECT);
    }

    /** The text of each statement, without its backticks and its needless spaces. */
    public static List<String> texts(List<ShardStatement> statements) {
        return statements.stream()
                .map(statement -> new String(statement.sql(), StandardCharsets.UTF_8)
                        .replace("`", "")
                        .replaceAll(" +", " ")
                        .replace(" ,", ","))
                .toList();
    }

    public Topology topology() {
        return topology;
    }

    @Override
    public PlanContext context() {
        return new PlanContext(
                topology.rules().users().get("app"), "shop", DIALECT, "utf8mb4_general_ci", CharacterSet.UTF8MB4);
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
