package io.shardline.it.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.tpch.Dataset;
import io.shardline.it.tpch.Queries;
import io.shardline.local.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TpchIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static Connection direct;
    private static Connection sharded;

    @BeforeAll
    static void load() throws SQLException {
        cluster.reference().execute("CREATE SCHEMA " + Dataset.DATABASE);
        direct = Driver.MARIADB.connect(cluster.reference().port(), DatabaseServer.ADMIN, Dataset.DATABASE);
        sharded = Driver.MARIADB.connect(cluster.proxy(Dataset.rules()).port(), TestCluster.APP, Dataset.DATABASE);
        Dataset.load(Dataset.SMALLEST_SCALE, List.of(direct, sharded));
    }

    @AfterAll
    static void disconnect() throws SQLException {
        direct.close();
        sharded.close();
    }

    static IntStream queries() {
        return IntStream.rangeClosed(1, Queries.COUNT);
    }

    @ParameterizedTest
    @MethodSource("queries")
    void aQueryGivesOneServersAnswer(int number) throws SQLException {
        List<List<String>> expected = Queries.answer(direct, number);

        assertThat(expected).hasSizeGreaterThan(1);
        assertThat(Queries.answer(sharded, number)).isEqualTo(expected);
    }
}
