package io.shardline.it.security;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Rules with one sharded table, and with further users whose password is {@link #PASSWORD}. */
final class Site {
    static final String PASSWORD = "s3cret-word";
    static final String[] ITEMS = {
        "CREATE TABLE items (id INT PRIMARY KEY, amount INT, note LONGBLOB)",
        "INSERT INTO items (id, amount) VALUES (0, 10), (1, 10), (2, 10), (3, 10)"
    };

    private Site() {}

    /** @param users the entries, not indented; {@code PASSWORD} stands for the usual key */
    static String rules(String users) {
        return TestRules.fourShards("""
                        layouts:
                          by-id: {function: mod, shards: [s0, s1, s2, s3]}
                        tables:
                          items: {layout: by-id, key: id}
                        """)
                .replace(
                        "\nusers:\n",
                        "\nusers:\n"
                                + users.replace("PASSWORD", "password: " + PASSWORD)
                                        .indent(2));
    }

    static Connection connect(TestProxy proxy, String user, String... options) throws SQLException {
        return Driver.MARIADB.connect(proxy.port(), new Account(user, PASSWORD), "shop", options);
    }

    /** Returns once the proxy runs these rules. */
    static void edit(TestProxy proxy, String rules) {
        double version = proxy.metric("shardline_rules_version");
        proxy.rules().write(rules);
        Wait.until("the edit is in force", () -> proxy.metric("shardline_rules_version") > version);
    }

    static <T> Future<T> inBackground(Callable<T> task) {
        FutureTask<T> future = new FutureTask<>(task);
        new Thread(future).start();
        return future;
    }
}
