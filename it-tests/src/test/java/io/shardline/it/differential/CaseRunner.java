package io.shardline.it.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Product;
import io.shardline.local.Shop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs a case on both sides. After one that writes, it compares the tables, and puts their rows back. */
final class CaseRunner {
    private static final Pattern WRITE =
            Pattern.compile("\\b(insert|update|delete|replace|truncate)\\b", Pattern.CASE_INSENSITIVE);

    /** MySQL cannot prepare these, and the error of trying would replace the diagnostics that they read. */
    private static final Pattern READS_DIAGNOSTICS =
            Pattern.compile("SHOW (COUNT|WARNINGS|ERRORS)|GET (CURRENT )?DIAGNOSTICS", Pattern.CASE_INSENSITIVE);

    private final int proxyPort;
    private final int referencePort;
    private final Product product;
    private final Map<String, List<String>> insertsByTable =
            Shop.inserts().stream().collect(Collectors.groupingBy(insert -> insert.split(" ", 4)[2]));
    private final Map<String, Reply> originalRows = new HashMap<>();

    CaseRunner(int proxyPort, DatabaseServer referenceServer) throws IOException {
        this.proxyPort = proxyPort;
        referencePort = referenceServer.port();
        product = referenceServer.product();
        try (WireClient reference = reference()) {
            for (String table : insertsByTable.keySet()) {
                originalRows.put(table, allRows(reference, table));
            }
        }
    }

    Verdict run(Case testCase, Protocol protocol) throws IOException {
        try {
            Verdict verdict = runSteps(testCase, protocol);
            return verdict.equals(Verdict.SAME) ? compareTables(tablesAtRisk(testCase)) : verdict;
        } finally {
            restore(tablesAtRisk(testCase));
        }
    }

    /** Gives the first difference, but runs every step, since the last ones drop what the first ones created. */
    private Verdict runSteps(Case testCase, Protocol protocol) throws IOException {
        Verdict verdict = Verdict.SAME;
        String surprise = "";
        try (WireClient proxy = proxy();
                WireClient reference = reference()) {
            boolean defaultSqlMode = true;
            for (Case.Step step : testCase.steps()) {
                Protocol way = product == Product.MYSQL
                                && READS_DIAGNOSTICS.matcher(step.sql()).lookingAt()
                        ? Protocol.TEXT
                        : protocol;
                Protocol.Sent sent = way.send(step.sql(), defaultSqlMode, step.fails(), reference);
                Reply got = sent.request().send(proxy);
                if (surprise.isEmpty() && verdict.equals(Verdict.SAME)) {
                    surprise = surprise(step, sent);
                    verdict = judge(step, sent, got);
                }
                defaultSqlMode &= !step.sql().contains("sql_mode");
            }
            // A server sees a hang-up only later, and would hold the case's locks till then.
            proxy.query("ROLLBACK");
            reference.query("ROLLBACK");
        }
        // Cases are written for MariaDB, and MySQL is held to those that it takes in the same way.
        assumeTrue(surprise.isEmpty() || product == Product.MARIADB, surprise);
        assertThat(surprise).withFailMessage("%s", surprise).isEmpty();
        return verdict;
    }

    /** How the reference departs from the step's {@code -- error} mark; empty if it does not. */
    private String surprise(Case.Step step, Protocol.Sent sent) {
        boolean fails = sent.reply() instanceof Reply.Failure;
        // A parameter need not mean exactly what its literal did.
        boolean lifted = sent.request() instanceof Request.Prepared prepared
                && !prepared.parameters().isEmpty();
        if (fails == step.fails() || (lifted && product == Product.MARIADB)) {
            return "";
        }
        return "the reference " + (fails ? "gives " + sent.reply() : "gives no error") + " for " + step.sql();
    }

    private static Verdict judge(Case.Step step, Protocol.Sent sent, Reply got) {
        Verdict verdict = Comparison.judge(got, sent.reply(), step.ordered());
        return verdict instanceof Verdict.Wrong wrong
                ? new Verdict.Wrong(wrong.difference() + "\n" + sent.request())
                : verdict;
    }

    private List<String> tablesAtRisk(Case testCase) {
        String writes = testCase.steps().stream()
                .map(Case.Step::sql)
                .filter(WRITE.asPredicate())
                .collect(Collectors.joining("\n"));
        return insertsByTable.keySet().stream().filter(writes::contains).toList();
    }

    private Verdict compareTables(List<String> tables) throws IOException {
        if (tables.isEmpty()) {
            return Verdict.SAME;
        }
        try (WireClient proxy = proxy();
                WireClient reference = reference()) {
            for (String table : tables) {
                Verdict verdict = Comparison.judge(allRows(proxy, table), allRows(reference, table), false);
                if (!verdict.equals(Verdict.SAME)) {
                    return new Verdict.Wrong("afterwards, table " + table + " differs: " + verdict);
                }
            }
            return Verdict.SAME;
        }
    }

    private void restore(List<String> tables) throws IOException {
        if (tables.isEmpty()) {
            return;
        }
        try (WireClient proxy = proxy();
                WireClient reference = reference()) {
            for (String table : tables) {
                restore(proxy, table);
                restore(reference, table);
            }
        }
    }

    private void restore(WireClient client, String table) throws IOException {
        if (!Comparison.judge(allRows(client, table), originalRows.get(table), false)
                .equals(Verdict.SAME)) {
            List<String> statements = new ArrayList<>(List.of("DELETE FROM " + table));
            statements.addAll(insertsByTable.get(table));
            for (String sql : statements) {
                assertThat(client.query(sql)).as("restoring %s", table).isInstanceOf(Reply.Ok.class);
            }
        }
    }

    private static Reply allRows(WireClient client, String table) throws IOException {
        return client.query("SELECT * FROM " + table);
    }

    private WireClient proxy() throws IOException {
        return new WireClient(proxyPort, TestCluster.APP, Shop.DATABASE);
    }

    private WireClient reference() throws IOException {
        return new WireClient(referencePort, DatabaseServer.ADMIN, Shop.DATABASE);
    }
}
