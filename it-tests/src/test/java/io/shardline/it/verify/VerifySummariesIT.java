package io.shardline.it.verify;

import static io.shardline.it.verify.Verified.url;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.TestCertificates;
import io.shardline.it.harness.TestCluster;
import io.shardline.local.Account;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Counts, aggregates, rules, report files and errors. */
class VerifySummariesIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private final TwoSchemas sides = new TwoSchemas(cluster);

    @BeforeEach
    void createTable() {
        sides.create();
        sides.both(
                "CREATE TABLE t (id INT PRIMARY KEY, amount DECIMAL(6,2), ratio DOUBLE, name VARCHAR(40), day DATE)",
                "INSERT INTO t VALUES (1, 2, 0.1, 'b', '2026-01-01'), (2, 4, 0.2, 'b', '2026-01-31'), (3, 4, 0.3, 'éé', NULL),"
                        + " (4, 10, 0.4, 'B', NULL), (5, NULL, 0.5, NULL, NULL)");
    }

    @Test
    void countsSeeOnlyTheNumberOfRows() {
        sides.target("UPDATE t SET id = 6 WHERE id = 5");
        sides.verify("--level", "count").exits(0);
        sides.target("DELETE FROM t WHERE id = 6");

        sides.verify("--level", "count")
                .exits(1)
                .says(
                        "estimate from statistics: source",
                        "exact count: source 5 rows, target 4 rows",
                        "the target has 1 row fewer");
        sides.verify("--level", "count", "--repair").exits(0).says("t: repaired");
        sides.verify().exits(0);
    }

    @Test
    void aggregatesFollowTheColumnsType() {
        sides.verify("--level", "aggregate")
                .exits(0)
                .says(
                        "amount null rate 20.00% (1)",
                        "amount sum 20 20",
                        "amount average 5 5",
                        "amount deviation 3 3",
                        "amount first quartile 2 2",
                        "amount median 4 4",
                        "amount third quartile 4 4",
                        "amount maximum 10 10",
                        "name distinct 3 3",
                        "name average length 1.25 1.25",
                        "name longest 2 2",
                        "name top value 1 'b' (2) 'b' (2)",
                        "day minimum 2026-01-01 2026-01-01",
                        "day span 30 days 30 days");
        sides.target("UPDATE t SET amount = amount + IF(id = 1, -1, 1) WHERE id IN (1, 4)");

        sides.verify("--level", "aggregate")
                .exits(1)
                .says("aggregates differ in amount\n", "amount sum 20 20\n", "maximum 10 11 differs");
        sides.verify("--level", "aggregate", "--repair").exits(0);
        sides.verify().exits(0);
    }

    @Test
    void floatsHaveATolerance() {
        sides.target("UPDATE t SET ratio = ratio * (1 + 1e-12)");
        sides.verify("--level", "aggregate").exits(0).omits("differs");
        sides.verify("--level", "aggregate", "--tolerance", "0").exits(1);
        sides.verify().exits(1).says("float precision");
        sides.verify("--tolerance", "1e-9").exits(0);
        sides.target("UPDATE t SET ratio = 0.1001 WHERE id = 1");

        sides.verify("--level", "aggregate").exits(1);
        sides.verify("--tolerance", "1e-9").exits(1).says("found: 1 changed");
    }

    @Test
    void theUsersRulesApplyToBothSides() {
        sides.both("CREATE TABLE other (id INT PRIMARY KEY)");

        sides.verify("--rule", "amount > 0").exits(0).says("no row breaks the rule amount > 0");
        sides.verify("--level", "count", "--rule", "t: amount > 2")
                .exits(1)
                .says("is broken by 1 row of the source and 1 of the target");
        sides.verify("--rule", "amuont > 0").complains("fits no table");
        sides.verify("--rule", "t: amount >").complains("The rule 'amount >' does not work");
    }

    @Test
    void reportsAreWrittenToFilesInWhichDataStaysText() throws IOException {
        sides.target("UPDATE t SET name = '<script>alert(1)</script>\u001b[2J' WHERE id = 1");
        Path page = cluster.scratch().resolve("report.html");
        Path json = cluster.scratch().resolve("report.json");

        sides.verify("--report", page.toString(), "--report", json.toString())
                .exits(1)
                .says("\\u001B[2J")
                .omits("\u001b");

        assertThat(Files.readString(page))
                .contains("&lt;script&gt;alert(1)")
                .doesNotContain("<script", "src=", "href=");
        assertThat(Files.readString(json)).contains("\"status\" : \"different\"");
        sides.verify("--report", page.resolve("no.html").toString()).complains("Cannot write the report");
    }

    @Test
    void aUrlCanDemandTls() {
        TestCertificates certificates = cluster.certificates();
        String secured = url(cluster.db0(), "a") + "?ssl-ca=";
        String trusted = secured + certificates.ca();

        Verified.atRest("--source", trusted, "--target", trusted).exits(0);
        Verified.atRest("--source", trusted, "--target", secured + certificates.otherCa())
                .complains("Cannot read the target");
    }

    @Test
    void errorsExitWithTwoAndShowNoPassword() {
        String target = url(cluster.db1(), "b");
        Account reader = new Account("reader", "p@:/s?w#rd+");
        cluster.db1()
                .execute(
                        "CREATE USER reader IDENTIFIED BY '" + reader.password() + "'",
                        "GRANT SELECT ON b.* TO reader");
        String readOnly = url(reader, cluster.db1().port(), "b");
        String source = url(cluster.db0(), "a");

        Verified.atRest("--source", source, "--target", readOnly).exits(0).omits("w#rd");
        Verified.atRest("--source", source, "--target", readOnly.replace("w#rd", "wr0ng"))
                .complains("Access denied")
                .omits("wr0ng");
        Verified.atRest("--source", url(cluster.db0(), "nowhere"), "--target", target)
                .complains("no database 'nowhere' on the source");
        Verified.atRest("--source", source, readOnly).complains("--help").omits("w#rd");
        sides.verify("--table", "nothing").complains("no table 'nothing'");
        sides.verify("--ignore-column", "nothing").complains("has the column 'nothing'");
        sides.verify("--level", "deep").complains("[count, aggregate, checksum]");
        sides.target("DELETE FROM t");
        Verified.atRest("--source", source, "--target", readOnly, "--repair")
                .complains("cannot repair the target: INSERT command denied");
    }
}
