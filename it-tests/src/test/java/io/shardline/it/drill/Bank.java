package io.shardline.it.drill;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Accounts and a ledger of transfers on four shards, and the audit of them, which reads the servers directly. */
final class Bank {
    /** So many that clients seldom queue behind the locks of an interrupted commit. */
    static final int ACCOUNTS = 10_000;

    private static final long OPENING_BALANCE = 1000;
    private static final String LAYOUT = """
            layouts:
              by-id: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
              accounts: {layout: by-id, key: id}
              transfers: {layout: by-id, key: id}
            """;

    private Bank() {}

    static String rules() {
        return TestRules.fourShardsWithReplica(LAYOUT);
    }

    static void open(TestProxy proxy) throws SQLException {
        proxy.execute(
                "CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL)",
                "CREATE TABLE transfers (id BIGINT PRIMARY KEY, payer INT, payee INT, amount INT)",
                IntStream.range(0, ACCOUNTS)
                        .mapToObj(id -> "(" + id + "," + OPENING_BALANCE + ")")
                        .collect(Collectors.joining(",", "INSERT INTO accounts VALUES ", "")));
    }

    /** A half-done transfer breaks some account's agreement with the ledger, even where two of them cancel in total. */
    static void audit(DatabaseServer db0, DatabaseServer db1, TransferLoad load) throws SQLException {
        Map<Long, Long> ledgerChanges = new HashMap<>();
        Set<Long> recorded = new HashSet<>();
        for (long[] transfer : rows(db0, db1, "id, payer, payee, amount", "transfers")) {
            recorded.add(transfer[0]);
            ledgerChanges.merge(transfer[1], -transfer[3], Long::sum);
            ledgerChanges.merge(transfer[2], transfer[3], Long::sum);
        }
        List<long[]> accounts = rows(db0, db1, "id, balance", "accounts");

        assertThat(accounts.stream().mapToLong(account -> account[1]).sum())
                .as("the total balance")
                .isEqualTo(ACCOUNTS * OPENING_BALANCE);
        assertThat(accounts.stream()
                        .filter(account -> account[1] != OPENING_BALANCE + ledgerChanges.getOrDefault(account[0], 0L)))
                .as("accounts that disagree with the ledger")
                .isEmpty();
        assertThat(load.transfers(Outcome.COMMITTED).filter(id -> !recorded.contains(id)))
                .as("acknowledged transfers that are missing")
                .isEmpty();
        assertThat(load.transfers(Outcome.ROLLED_BACK).filter(recorded::contains))
                .as("transfers reported as failed that are present")
                .isEmpty();
    }

    private static List<long[]> rows(DatabaseServer db0, DatabaseServer db1, String columns, String table)
            throws SQLException {
        List<long[]> rows = new ArrayList<>();
        for (int shard = 0; shard < 4; shard++) {
            try (Connection connection = (shard < 2 ? db0 : db1).connect()) {
                for (List<String> row :
                        Sql.rows(connection, "SELECT " + columns + " FROM shop_" + shard + "." + table)) {
                    rows.add(row.stream().mapToLong(Long::parseLong).toArray());
                }
            }
        }
        return rows;
    }
}
