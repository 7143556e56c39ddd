package io.shardline.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.shardline.cli.Main;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;

/** One run of {@code shardline verify}, in this JVM. */
record Verified(int status, String out, String err) {
    /** Nothing is written meanwhile, so there is nothing to wait for. */
    static Verified atRest(String... arguments) {
        return of(with(List.of(arguments), "--settle", "0"));
    }

    static Verified of(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(with(List.of("verify"), arguments));
        return new Verified(status, out.toString(), err.toString());
    }

    static String[] with(List<String> first, String... more) {
        List<String> all = new ArrayList<>(first);
        all.addAll(List.of(more));
        return all.toArray(String[]::new);
    }

    static String url(DatabaseServer server, String schema) {
        return url(DatabaseServer.PROXY, server.port(), schema);
    }

    static String url(TestProxy proxy) {
        return url(TestCluster.APP, proxy.port(), "shop");
    }

    static String url(Account account, int port, String schema) {
        return "mysql://" + account.user() + ":" + account.password() + "@127.0.0.1:" + port + "/" + schema;
    }

    /** A query for the column {@code n}, from 1 up to at most 100,000. */
    static String numbers(int count) {
        String digits =
                "(SELECT 0 d UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4 UNION ALL"
                        + " SELECT 5 UNION ALL SELECT 6 UNION ALL SELECT 7 UNION ALL SELECT 8 UNION ALL SELECT 9)";
        return "(SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d AS n FROM %1$s a, %1$s b, %1$s c, %1$s e, %1$s f"
                        .formatted(digits)
                + " HAVING n <= " + count + ") numbers";
    }

    Verified exits(int expected) {
        assertThat(status)
                .withFailMessage("exit status %d, not %d:%n%s%s", status, expected, out, err)
                .isEqualTo(expected);
        return this;
    }

    /** Runs of spaces count as one, so that a test need not know the widths of columns. */
    Verified says(String... parts) {
        assertThat(out.replaceAll(" +", " ")).contains(parts);
        return this;
    }

    Verified omits(String... parts) {
        assertThat(out + err).doesNotContain(parts);
        return this;
    }

    Verified complains(String... parts) {
        assertThat(err).contains(parts);
        return exits(2);
    }

    JsonNode json() throws JsonProcessingException {
        return new ObjectMapper().readTree(out);
    }
}
