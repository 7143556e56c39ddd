package io.shardline.migration.verify;

import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.table.Transaction;
import io.shardline.migration.verify.report.Words;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Statements of a repair, which make one transaction on each server. */
final class Script {
    private final Map<String, List<String>> byServer = new TreeMap<>();
    private long length;

    void add(Part part, List<String> statements) {
        if (!statements.isEmpty()) {
            byServer.computeIfAbsent(part.server(), first -> new ArrayList<>()).addAll(statements);
            statements.forEach(sql -> length += sql.length());
        }
    }

    /** In characters. */
    long length() {
        return length;
    }

    /** Runs it, or for a dry run prints it. */
    void run(ServerPools servers, Repair repair) throws SQLException {
        for (Map.Entry<String, List<String>> server : byServer.entrySet()) {
            if (repair instanceof Repair.DryRun dryRun) {
                print(dryRun.script(), server.getKey(), server.getValue());
            } else {
                Transaction.run(servers, server.getKey(), transaction -> transaction.execute(server.getValue()));
            }
        }
    }

    private static void print(PrintWriter out, String server, List<String> statements) {
        synchronized (out) {
            out.println("-- on " + Words.visible(server));
            out.println("SET NAMES utf8mb4;");
            out.println(ServerPools.SESSION + ";");
            out.println("START TRANSACTION;");
            statements.forEach(sql -> out.println(sql + ";"));
            out.println("COMMIT;");
            out.flush();
        }
    }
}
