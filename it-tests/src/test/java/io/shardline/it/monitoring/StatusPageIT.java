package io.shardline.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Scratch;
import io.shardline.local.Service;
import io.shardline.local.Wait;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Leaves its screenshots in {@code target/screenshots}. */
class StatusPageIT {
    private static final Path SCREENSHOTS = Path.of("target", "screenshots");

    private static Scratch scratch;
    private static Browser browser;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @BeforeAll
    static void startBrowser() throws Exception {
        scratch = new Scratch();
        browser = new Browser(scratch.resolve(""));
    }

    @AfterAll
    static void stopBrowser() throws Exception {
        browser.close();
        scratch.close();
    }

    private static String url(TestProxy proxy) {
        return "http://" + Service.HOST + ":" + proxy.httpPort() + "/";
    }

    @Test
    void thePageFollowsTrafficAndFaultsWithoutAReload() throws Exception {
        String rules = TestRules.fourShardsWithReplica(
                Admin.TABLES
                        + "  sums: {derived: {select: SELECT SUM(amount) AS total FROM items, refresh: full, every: 1h, description: <i>All</i>}, quality: {null-rate: {total: 1%}}}\n");
        TestProxy proxy = Admin.withItems(cluster.proxy(rules));
        Admin.await(proxy, List.of("items"), "SHOW SKEW", "Table");
        browser.open(url(proxy));
        browser.await("#summary .figure", "Shards up 4 of 4");
        browser.await("#topology .server", "db0 .* up s0 s1 replica .* in rotation .*");
        browser.await("#skew tr", "shop.items \\d\\.\\d\\d× .*");
        browser.await("#derived tr", "shop.sums full .*");
        browser.await("#quality tr", "shop.sums null-rate\\(total\\) (passed|failed) \\d+% 1% .*");
        browser.await("#lineage tr", "shop.sums.total items.amount full <i>All</i>");
        assertThat(browser.texts("#proxies tbody tr"))
                .singleElement()
                .asString()
                .contains(":" + proxy.port());

        String markup = "<img src=x onerror=alert(1)>";
        try (Connection connection = proxy.connect()) {
            Wait.until("s3 shows a rate", () -> {
                Sql.rows(connection, "SELECT amount AS `" + markup + "` FROM items WHERE id = 3");
                return browser.texts("#traffic tr").stream().anyMatch(row -> row.matches("s3 db1 [1-9].*"));
            });
        }
        String row = "SELECT amount AS `\\Q" + markup + "\\E` FROM items WHERE id = \\? shop relay 1 .*";
        Wait.until("the statement is listed", () -> {
            // Costlier statements may have pushed it below the fold.
            browser.run("const more = document.querySelector('#statements button');"
                    + " if (more?.textContent.startsWith('Show all')) more.click()");
            return browser.texts("#statements tr").stream().anyMatch(text -> text.matches(row));
        });
        assertThat(browser.texts("img, form, input")).isEmpty();

        assertThat(browser.texts("#jobs p")).containsExactly("No job is running.");
        Admin.copyingMove(cluster, proxy, rules);
        browser.await("#jobs tr", "reshard shop.items .* copying 250K of 1M 5K 0.2 s 3 min");

        cluster.setGlobal(cluster.db1(), "read_only", "1");
        proxy.rules().write(rules + "proxie: {}\n");
        browser.await("#problems p", "Server db1 is down: .* is read-only.");
        browser.await("#problems p", "The rules were rejected, .*proxie.*");
        browser.await("#summary .figure", "Shards up 2 of 4");
        browser.screenshot(SCREENSHOTS.resolve("faults.png"));
        assertThat(browser.complaints()).isEmpty();

        proxy.close();
        browser.await("#live", "no answer from the proxy");
    }

    @Test
    void twoHundredShardsFitTheWindowsWidthAndTheirListFolds() throws Exception {
        String shards = IntStream.range(4, 200)
                .mapToObj(n -> "      s%1$d: {server: db%2$d, schema: shop_%1$d}\n".formatted(n, n % 2))
                .collect(Collectors.joining());
        TestProxy proxy = cluster.proxy(
                TestRules.fourShards(Admin.TABLES).replace("    default-shard", shards + "    default-shard"));
        browser.open(url(proxy));
        browser.await("#summary .figure", "Shards up 200 of 200");
        assertThat(browser.texts(".shard")).hasSize(200);
        assertThat(browser.texts("#traffic tbody tr")).hasSize(8);
        browser.screenshot(SCREENSHOTS.resolve("many-shards.png"));
        browser.run("document.querySelector('#traffic button').click()");
        assertThat(browser.texts("#traffic tbody tr")).hasSize(200);
        assertThat(browser.run("return document.documentElement.scrollWidth <= innerWidth")
                        .asBoolean())
                .isTrue();
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void aRequestThatMayComeFromElsewhereNeedsAnAdminsLogin() throws Exception {
        TestProxy proxy = cluster.proxy(TestRules.fourShards(Admin.TABLES));
        for (String path : List.of("", "status.json")) {
            HttpResponse<String> challenge = forwarded(url(proxy) + path, null);
            assertThat(challenge.statusCode()).isEqualTo(401);
            assertThat(challenge.headers().firstValue("WWW-Authenticate").orElseThrow())
                    .startsWith("Basic ");
            assertThat(forwarded(url(proxy) + path, TestCluster.APP).statusCode())
                    .isEqualTo(401);
            assertThat(forwarded(url(proxy) + path, new Account("ops", "wrong")).statusCode())
                    .isEqualTo(401);
            HttpResponse<String> page = forwarded(url(proxy) + path, TestCluster.OPS);
            assertThat(page.statusCode()).isEqualTo(200);
            assertThat(page.body())
                    .doesNotContain(
                            TestCluster.OPS.password(), TestCluster.APP.password(), DatabaseServer.PROXY.password());
        }
        for (String path : List.of("metrics", "healthz", "readyz")) {
            assertThat(forwarded(url(proxy) + path, null).statusCode()).isEqualTo(200);
        }
    }

    private static HttpResponse<String> forwarded(String url, @Nullable Account login) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).header("X-Forwarded-For", Service.HOST);
        if (login != null) {
            byte[] pair = (login.user() + ":" + login.password()).getBytes(StandardCharsets.UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(pair));
        }
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
