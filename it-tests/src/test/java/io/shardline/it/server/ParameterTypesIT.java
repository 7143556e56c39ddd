package io.shardline.it.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.mysql.cj.MysqlType;
import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Product;
import io.shardline.local.Shop;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A parameter reaches the shards as a literal. What a driver makes of the result must not show that. */
class ParameterTypesIT {
    private static final int UNSIGNED = 0x8000;
    private static final int UNSIGNED_FLAG = 0x20;
    private static final int BINARY_COLLATION = 63;

    private record Parameter(String name, int type, Payload value) {}

    private static final List<Parameter> PARAMETERS = List.of(
            new Parameter("tiny", MysqlType.FIELD_TYPE_TINY, new Payload().integer(1, 1)),
            new Parameter("short", MysqlType.FIELD_TYPE_SHORT, new Payload().integer(2, -3)),
            new Parameter("int", MysqlType.FIELD_TYPE_LONG, new Payload().integer(4, 7)),
            new Parameter("large int", MysqlType.FIELD_TYPE_LONG, new Payload().integer(4, 2_000_000_000)),
            new Parameter("bigint", MysqlType.FIELD_TYPE_LONGLONG, new Payload().integer(8, 7)),
            new Parameter("large bigint", MysqlType.FIELD_TYPE_LONGLONG, new Payload().integer(8, -(1L << 40))),
            new Parameter("unsigned", MysqlType.FIELD_TYPE_LONGLONG | UNSIGNED, new Payload().integer(8, 7)),
            new Parameter("large unsigned", MysqlType.FIELD_TYPE_LONGLONG | UNSIGNED, new Payload().integer(8, -1)),
            new Parameter("float", MysqlType.FIELD_TYPE_FLOAT, new Payload().integer(4, Float.floatToIntBits(0.1f))),
            new Parameter("double", MysqlType.FIELD_TYPE_DOUBLE, new Payload().integer(8, Double.doubleToLongBits(2))),
            text("decimal", MysqlType.FIELD_TYPE_NEWDECIMAL, "1.50"),
            text("whole decimal", MysqlType.FIELD_TYPE_NEWDECIMAL, "12"),
            text("string", MysqlType.FIELD_TYPE_VAR_STRING, "3"),
            text("fixed string", MysqlType.FIELD_TYPE_STRING, "3"),
            text("blob", MysqlType.FIELD_TYPE_BLOB, "3"),
            new Parameter("date", MysqlType.FIELD_TYPE_DATE, day(4)),
            new Parameter("datetime", MysqlType.FIELD_TYPE_DATETIME, day(7).integer(3, 0x030201)),
            new Parameter(
                    "timestamp",
                    MysqlType.FIELD_TYPE_TIMESTAMP,
                    day(11).integer(3, 0x030201).integer(4, 500_000)),
            new Parameter(
                    "time",
                    MysqlType.FIELD_TYPE_TIME,
                    new Payload().integer(1, 8).integer(5, 0).integer(3, 0x030201)),
            new Parameter("null", MysqlType.FIELD_TYPE_NULL, new Payload()),
            new Parameter("null int", MysqlType.FIELD_TYPE_LONG, new Payload()));

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    private static Parameter text(String name, int type, String value) {
        return new Parameter(name, type, new Payload().lengthEncoded(value.getBytes(UTF_8)));
    }

    private static Payload day(int length) {
        return new Payload().integer(1, length).integer(2, 2026).integer(1, 2).integer(1, 3);
    }

    @BeforeAll
    static void start() throws SQLException {
        String[] table = {"CREATE TABLE t (id INT PRIMARY KEY, big BIGINT)", "INSERT INTO t VALUES (1, 1), (2, NULL)"};
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  by-id: {function: mod, shards: [s0, s1, s2, s3]}
                tables:
                  t: {layout: by-id, key: id}
                """));
        proxy.execute(table);
        cluster.reference().execute("CREATE SCHEMA shop", "USE shop", table[0], table[1]);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT ?",
                "SELECT id, ? AS given, big FROM t ORDER BY id",
                "SELECT t.*, ? FROM t WHERE id = 1",
                "SELECT a.id, ? FROM t a JOIN t b ON a.big = b.id",
                "SELECT CONCAT(?, '')",
                "SELECT HEX(?)",
                "SELECT id FROM t ORDER BY ?, id"
            })
    void everyTypeComesBackAsFromOneServer(String sql) throws IOException {
        assertAlike(sql, PARAMETERS.stream().map(Parameter::name).toList());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT ? + 1",
                "SELECT id * ? FROM t ORDER BY id",
                "SELECT ? / 3",
                "SELECT COALESCE(?, id) FROM t ORDER BY id",
                "SELECT IF(id = 1, ?, NULL) FROM t ORDER BY id",
                "SELECT MAX(?) FROM t",
                "SELECT x FROM (SELECT ? AS x) d",
                "SELECT ? UNION ALL SELECT 1",
                "SELECT id + ?, COUNT(*) FROM t GROUP BY 1 ORDER BY 1",
                "SELECT a.id * ? FROM t a JOIN t b ON a.big = b.id"
            })
    void anExpressionHasTheTypeThatOneServerGivesIt(String sql) throws IOException {
        assertAlike(
                sql,
                List.of(
                        "int",
                        "bigint",
                        "large bigint",
                        "unsigned",
                        "double",
                        "decimal",
                        "string",
                        "date",
                        "datetime",
                        "time"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT id FROM t ORDER BY id LIMIT ?", "SELECT id FROM t ORDER BY id LIMIT 1 OFFSET ?"})
    void anyWholeNumberIsARowCount(String sql) throws IOException {
        assertAlike(sql, List.of("tiny", "bigint", "double", "whole decimal", "string", "null"));
    }

    private static void assertAlike(String sql, List<String> names) throws IOException {
        assumeTrue(cluster.reference().product() == Product.MARIADB, "MySQL types a parameter by its surroundings");
        assertThat(results(proxy.port(), TestCluster.APP, sql, names))
                .containsExactlyElementsOf(results(cluster.reference().port(), DatabaseServer.ADMIN, sql, names));
    }

    private static List<String> results(int port, Account account, String sql, List<String> names) throws IOException {
        List<String> results = new ArrayList<>();
        try (WireClient client = new WireClient(port, account, Shop.DATABASE)) {
            for (Parameter parameter : PARAMETERS.stream()
                    .filter(each -> names.contains(each.name()))
                    .toList()) {
                byte[] value = parameter.value().toArray();
                client.send(Payload.command(WireClient.COM_STMT_EXECUTE)
                        .integer(4, client.prepare(sql).id())
                        .integer(1, 0)
                        .integer(4, 1)
                        .integer(1, value.length == 0 ? 1 : 0)
                        .integer(1, 1)
                        .integer(2, parameter.type())
                        .bytes(value));
                results.add(parameter.name() + ": " + describe(client.readBinaryReply()));
            }
        }
        return results;
    }

    private static String describe(Reply reply) {
        if (reply instanceof Reply.Rows rows) {
            return rows.columns().stream().map(ParameterTypesIT::describe).toList() + " " + rows.rows();
        }
        return "error " + ((Reply.Failure) reply).code();
    }

    private static String describe(Reply.Column column) {
        return column.label() + " " + column.type() + ((column.flags() & UNSIGNED_FLAG) == 0 ? "" : "u")
                + (column.collation() == BINARY_COLLATION ? "b" : "");
    }
}
