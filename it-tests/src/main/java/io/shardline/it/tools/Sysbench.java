package io.shardline.it.tools;

import io.shardline.local.Account;
import io.shardline.local.Programs;
import io.shardline.local.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** sysbench against one table, {@code sbtest1}, at a loopback port. A failed run throws with its output. */
public record Sysbench(int port, Account account, String database, int tableSize) {
    private static final Pattern SUMMARY = Pattern.compile(
            "transactions:\\s+(\\d+).*queries:\\s+(\\d+)\\s+\\(([\\d.]+).*reconnects:\\s+(\\d+)", Pattern.DOTALL);

    public record Summary(long transactions, long queries, double queriesPerSecond, long reconnects) {}

    public void prepare(String... options) {
        invoke("oltp_read_write", "prepare", options);
    }

    public Summary run(String workload, String... options) {
        String output = invoke(workload, "run", options);
        Matcher found = SUMMARY.matcher(output);
        if (!found.find()) {
            throw new IllegalStateException("sysbench printed no summary:\n" + output);
        }
        return new Summary(
                Long.parseLong(found.group(1)),
                Long.parseLong(found.group(2)),
                Double.parseDouble(found.group(3)),
                Long.parseLong(found.group(4)));
    }

    private String invoke(String workload, String action, String... options) {
        List<String> command = new ArrayList<>(List.of(
                Programs.require("sysbench", "sysbench"),
                workload,
                "--db-driver=mysql",
                "--mysql-host=" + Service.HOST,
                "--mysql-port=" + port,
                "--mysql-user=" + account.user(),
                "--mysql-password=" + account.password(),
                "--mysql-db=" + database,
                "--table-size=" + tableSize));
        command.addAll(List.of(options));
        command.add(action);
        return Programs.run(command);
    }
}
