package io.shardline.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.shardline.catalog.move.MoveBook;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.ChildProcess;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import io.shardline.local.Service;
import io.shardline.local.Wait;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The metrics, the dashboard and the alert rules, as Prometheus and promtool take them. */
class PrometheusIT {
    private static final Path DASHBOARD = Path.of("../distribution/src/main/monitoring/dashboard.json");
    private static final Path ALERTS = Path.of("../distribution/src/main/monitoring/alerts.yml");
    private static final Path ALERT_TESTS = Path.of("../distribution/src/test/monitoring/alerts-test.yml");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @TempDir
    Path directory;

    private static String promtool() {
        return Programs.require("promtool", "prometheus");
    }

    @Test
    void everyAlertFiresWhenItShouldAndOnlyThen() throws IOException {
        assertThat(Programs.run(List.of(promtool(), "test", "rules", ALERT_TESTS.toString())))
                .contains("SUCCESS");

        YAMLMapper yaml = new YAMLMapper();
        Map<Boolean, List<String>> testedByFiring =
                yaml.readTree(ALERT_TESTS.toFile()).findParents("alertname").stream()
                        .collect(Collectors.partitioningBy(
                                test -> !test.get("exp_alerts").isEmpty(),
                                Collectors.mapping(test -> test.get("alertname").asText(), Collectors.toList())));
        List<String> alerts = yaml.readTree(ALERTS.toFile()).findValuesAsText("alert");
        assertThat(testedByFiring.get(true)).hasSameElementsAs(alerts);
        assertThat(testedByFiring.get(false)).hasSameElementsAs(alerts);
    }

    @Test
    void everyQueryOfTheDashboardFindsSeriesInAScrapeOfTheProxy() throws Exception {
        String rules = TestRules.fourShardsWithReplica(
                        Admin.TABLES.replace("key: id}", "key: id, quality: {row-swing: 20%}}")
                                + "  waiting: {derived: {select: SELECT * FROM absent}}\n")
                .replace("user: shardline", "disk: 1GB, user: shardline");
        TestProxy proxy = cluster.proxy(rules);
        try (ChildProcess prometheus = startPrometheus(proxy)) {
            Admin.withItems(proxy).execute(Admin.GATHER);
            Admin.await(proxy, List.of("items"), "SHOW SKEW", "Table");
            MoveBook move = Admin.copyingMove(cluster, proxy, rules);

            Pattern.compile("shardline_\\w+")
                    .matcher(Files.readString(ALERTS))
                    .results()
                    .map(MatchResult::group)
                    .map(name -> Pattern.compile("(?m)^" + name + "[{ ]"))
                    .forEach(series -> Wait.until(
                            "the proxy exports " + series,
                            () -> series.matcher(proxy.http("/metrics")).find()));
            Path file = Files.writeString(directory.resolve("metrics"), proxy.http("/metrics"));
            assertThat(Programs.run(List.of("sh", "-c", "\"$0\" check metrics < \"$1\"", promtool(), file.toString())))
                    .isEmpty();

            prometheus.await("prometheus", () -> Ports.accepts(prometheus.port()));
            JsonNode dashboard = Json.MAPPER.readTree(DASHBOARD.toFile());
            List<String> queries = new ArrayList<>(dashboard.findValuesAsText("expr"));
            for (String variable : dashboard.at("/templating/list").findValuesAsText("query")) {
                if (variable.startsWith("label_values")) {
                    queries.add(variable.replaceAll("label_values\\((.*), (\\w+)\\)", "count by ($2) ($1)"));
                }
            }
            assertThat(queries).hasSizeGreaterThan(40);
            for (String query : queries) {
                Wait.until(
                        query + " finds a series",
                        () -> !evaluate(prometheus, query).isEmpty());
            }

            move.fail("the target is full");
            Admin.await(proxy, List.of("failed|the target is full"), "SHOW JOBS", "State", "Detail");
            Wait.until(
                    "the alert on failed jobs is raised",
                    () -> !evaluate(prometheus, "ALERTS{alertname='ShardlineJobFailed'}")
                            .isEmpty());
        }
    }

    private ChildProcess startPrometheus(TestProxy proxy) throws IOException {
        Path configuration = Files.writeString(directory.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ['%s']
                scrape_configs: [{job_name: proxies, static_configs: [{targets: ['%s:%d']}]}]
                """.formatted(
                        ALERTS.toAbsolutePath().normalize(), Service.HOST, proxy.httpPort()));
        int port = Ports.free();
        return new ChildProcess(
                List.of(
                        Programs.require("prometheus", "prometheus"),
                        "--config.file=" + configuration,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + Service.HOST + ":" + port),
                Map.of(),
                directory.resolve("prometheus.log"),
                port);
    }

    /** With the values that Grafana gives the dashboard's variables at first. */
    private static JsonNode evaluate(ChildProcess prometheus, String query) throws Exception {
        String filled = query.replace("$job", "proxies")
                .replace("$database", ".*")
                .replace("$shard", ".*")
                .replace("$__rate_interval", "1m");
        String path = "/api/v1/query?query=" + URLEncoder.encode(filled, StandardCharsets.UTF_8);
        return Json.call("GET", prometheus.port(), path, null).at("/data/result");
    }
}
