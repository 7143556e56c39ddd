package io.shardline.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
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

    private final int proxyPort;
    private final int referencePort;
    private final Map<String, List<String>> insertsByTable =
            Shop.inserts().stream().collect(Collectors.groupingBy(insert -> insert.split(" ", 4)[2]));
    private final Map<String, Reply> originalRows = new HashMap<>();

    CaseRunner(int proxyPort, int referencePort) throws IOException {
        this.proxyPort = proxyPort;
        this.referencePort = referencePort;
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

    private Verdict runSteps(Case testCase, Protocol protocol) throws IOException {
        try (WireClient proxy = proxy();
                WireClient reference = reference()) {
            Verdict verdict = Verdict.SAME;
            boolean defaultSqlMode = true;
            for (int i = 0; i < testCase.steps().size() && verdict.equals(Verdict.SAME); i++) {
                Case.Step step = testCase.steps().get(i);
                verdict = runStep(step, protocol.send(step.sql(), defaultSqlMode, step.fails(), reference), proxy);
                defaultSqlMode &= !step.sql().contains("sql_mode");
            }
            // A server sees a hang-up only later, and would hold the locks of a case that stopped halfway till then.
            proxy.query("ROLLBACK");
            reference.query("ROLLBACK");
            return verdict;
        }
    }

    private static Verdict runStep(Case.Step step, Protocol.Sent sent, WireClient proxy) throws IOException {
        Request request = sent.request();
        Reply wanted = sent.reply();
        if (!(request instanceof Request.Prepared prepared)
                || prepared.parameters().isEmpty()) {
            assertThat(wanted instanceof Reply.Failure)
                    .withFailMessage(
                            "the case's '-- error' mark disagrees with the reference: %s%n%s", wanted, step.sql())
                    .isEqualTo(step.fails());
        }
        Verdict verdict = Comparison.judge(request.send(proxy), wanted, step.ordered());
        return verdict instanceof Verdict.Wrong wrong
                ? new Verdict.Wrong(wrong.difference() + "\n" + request)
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
