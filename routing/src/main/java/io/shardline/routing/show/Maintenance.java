package io.shardline.routing.show;

import com.google.common.collect.Iterables;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SchemaTask;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.SqlBuffer;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.Drift;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** ANALYZE, CHECK, CHECKSUM, OPTIMIZE and REPAIR TABLE: each runs on every physical table, and reports as on one. */
final class Maintenance {
    private static final Set<String> OPTIONS =
            Functions.words("CHANGED EXTENDED FAST FOR MEDIUM QUICK UPGRADE PERSISTENT ALL");

    /** A server adds up its rows' checksums in 32 bits, so the parts' sums add up to the whole's. */
    private static final long CHECKSUM_MASK = 0xFFFFFFFFL;

    /** A named table, and the statements from {@code from} up to {@code to} that are its own. */
    private record Target(LogicalTable table, @Nullable Drift drift, int from, int to) {}

    private final String verb;
    private final List<Target> targets = new ArrayList<>();

    private Maintenance(String verb) {
        this.verb = verb;
    }

    static Route route(Cursor cursor, PlanContext context, Topology topology) {
        Maintenance maintenance = new Maintenance(cursor.word());
        cursor.skip();
        cursor.acceptAny("NO_WRITE_TO_BINLOG", "LOCAL");
        if (!cursor.acceptAny("TABLE", "TABLES")) {
            throw ErrorCode.UNSUPPORTED.exception(cursor.tokens().source(0, 2));
        }
        return maintenance.tables(cursor, context, topology);
    }

    private Route tables(Cursor cursor, PlanContext context, Topology topology) {
        Tokens tokens = cursor.tokens();
        String head = tokens.source(0, cursor.position());
        List<TableName> names = new ArrayList<>();
        do {
            names.add(cursor.tableName());
        } while (cursor.accept(","));
        String options = tokens.source(cursor.position(), tokens.count());
        while (OPTIONS.contains(cursor.word())) {
            cursor.skip();
        }
        if (!cursor.atEnd()) {
            throw ErrorCode.UNSUPPORTED.exception(cursor.word() + " in " + verb + " TABLE");
        }
        List<ShardStatement> statements = new ArrayList<>();
        for (TableName name : names) {
            if (!verb.startsWith("CHECK")) {
                Names.requireWriter(context, verb, name.name());
            }
            LogicalDatabase database = Names.database(topology, context, name.database());
            LogicalTable table = database.view(name.name()) != null
                    ? database.tableOrView(name.name())
                    : Names.resolve(topology, context, name.database(), name.name());
            if (verb.startsWith("CHECK")) {
                Names.requireScatter(context, table);
            }
            int from = statements.size();
            for (PhysicalTable part : table.physicalTables()) {
                byte[] sql = new SqlBuffer(tokens.dialect().charset(), head.length())
                        .text(head + " ")
                        .append(part.qualifiedName(tokens.dialect().charset()))
                        .text(" " + options)
                        .toBytes();
                statements.add(new ShardStatement(part.shard(), sql, List.of(part), ShardStatement.NO_KEY, false));
            }
            targets.add(new Target(table, database.drift().get(table.name()), from, statements.size()));
        }
        boolean checksum = verb.equals("CHECKSUM");
        return new Route.Schema(
                new SchemaTask.Maintain(statements, !checksum, checksum ? this::checksums : this::messages));
    }

    private SchemaTask.Table checksums(List<List<List<@Nullable String>>> results) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Target target : targets) {
            List<@Nullable String> sums = new ArrayList<>();
            results.subList(target.from(), target.to())
                    .forEach(result -> sums.add(result.get(0).get(1)));
            if (target.table().isBroadcast() && new HashSet<>(sums).size() > 1) {
                throw ErrorCode.TABLE_UNUSABLE.exception(target.table().name(), "its copies have different checksums");
            }
            long sum = sums.stream()
                    .limit(target.table().isSharded() ? sums.size() : 1)
                    .filter(Objects::nonNull)
                    .mapToLong(Long::parseLong)
                    .sum();
            rows.add(Reports.row(
                    target.table().toString(), sums.contains(null) ? null : String.valueOf(sum & CHECKSUM_MASK)));
        }
        return new SchemaTask.Table(List.of("Table", "Checksum"), 1, rows);
    }

    /** Each message once. A table's last row is its verdict, so the parts that are fine give theirs only if all are. */
    private SchemaTask.Table messages(List<List<List<@Nullable String>>> results) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Target target : targets) {
            Set<List<@Nullable String>> remarks = new LinkedHashSet<>();
            List<@Nullable String> verdict = null;
            for (List<List<@Nullable String>> result : results.subList(target.from(), target.to())) {
                remarks.addAll(result.subList(0, result.size() - 1));
                verdict = verdict == null || isFine(verdict) ? Iterables.getLast(result) : verdict;
            }
            if (verb.equals("CHECK") && target.drift() != null) {
                remarks.add(Reports.row(
                        target.table().toString(), "check", "warning", "Its shards differ: " + target.drift()));
            }
            rows.addAll(remarks);
            rows.add(Objects.requireNonNull(verdict));
        }
        return new SchemaTask.Table(List.of("Table", "Op", "Msg_type", "Msg_text"), 0, rows);
    }

    private static boolean isFine(List<@Nullable String> verdict) {
        return "OK".equals(verdict.get(3)) || "Table is already up to date".equals(verdict.get(3));
    }
}
