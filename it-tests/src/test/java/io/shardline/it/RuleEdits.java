package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcd.jetcd.options.GetOption;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.EtcdServer;
import io.shardline.local.Wait;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Edits rules under running proxies, and waits for their verdict. */
final class RuleEdits {
    static final String VERSION = "shardline_rules_version";
    static final String REJECTIONS = "shardline_rules_rejections_total";
    static final String REJECTED = "shardline_rules_last_edit_rejected";
    static final int TABLE_UNUSABLE = 9008;

    private RuleEdits() {}

    /** Replaces text that must occur. */
    static String replace(String rules, String from, String to) {
        assertThat(rules).contains(from);
        return rules.replace(from, to);
    }

    static void accept(TestProxy proxy, String rules) {
        assertThat(submit(proxy, rules)).as("the edit is accepted").isTrue();
    }

    /** Gives the reason that the proxy publishes; its rules must be in etcd. */
    static String reject(TestProxy proxy, String rules) {
        assertThat(submit(proxy, rules)).as("the edit is accepted").isFalse();
        RulesLocation.Etcd etcd = (RulesLocation.Etcd) proxy.rules();
        long revision = etcd.server()
                .call(store -> store.get(EtcdServer.bytes(etcd.prefix() + "/rules")))
                .getKvs()
                .get(0)
                .getModRevision();
        Wait.until(
                "the rejection is published",
                () -> values(proxy, "rejected").toString().contains("rejected: " + revision + "\n"));
        return values(proxy, "rejected").get(0).replace("''", "'");
    }

    /** Whether the proxy accepts the rules. */
    static boolean submit(TestProxy proxy, String rules) {
        double version = proxy.metric(VERSION);
        double rejections = proxy.metric(REJECTIONS);
        proxy.rules().write(rules);
        Wait.until(
                "the proxy has judged the edit",
                () -> proxy.metric(VERSION) != version || proxy.metric(REJECTIONS) != rejections);
        return proxy.metric(VERSION) != version;
    }

    /** The values of the etcd keys that start so, under the proxy's prefix. */
    static List<String> values(TestProxy proxy, String key) {
        RulesLocation.Etcd etcd = (RulesLocation.Etcd) proxy.rules();
        GetOption prefix = GetOption.builder().isPrefix(true).build();
        return etcd
                .server()
                .call(store -> store.get(EtcdServer.bytes(etcd.prefix() + "/" + key), prefix))
                .getKvs()
                .stream()
                .map(entry -> entry.getValue().toString(StandardCharsets.UTF_8))
                .toList();
    }

    static List<String> column(TestProxy proxy, String query) throws SQLException {
        try (Connection connection = proxy.connect()) {
            return Sql.column(connection, query);
        }
    }

    static SQLException error(TestProxy proxy, String sql) throws SQLException {
        try (Connection connection = proxy.connect()) {
            return Sql.error(connection, sql);
        }
    }
}
