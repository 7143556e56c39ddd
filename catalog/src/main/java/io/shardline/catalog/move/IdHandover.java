package io.shardline.catalog.move;

import io.shardline.catalog.IdSchema;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.Relocation;
import io.shardline.catalog.TableMove;
import io.shardline.config.IdKind;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Makes the new rules' ids continue above all that the old ones gave out, those of deleted rows and of blocks in a
 * proxy's hand included. It runs after the commit point, while statements are held, and may be repeated.
 */
final class IdHandover {
    private static final String OF_TABLE = " WHERE database_name = ? AND table_name = ?";

    /** How long a snowflake worker id is left to a proxy that may not have heard of the move. */
    private static final Duration WORKER_QUARANTINE = Duration.ofDays(7);

    private record Sequence(long next, long epoch, long generation, String issuer) {}

    private final Relocation relocation;
    private final MoveBook book;

    IdHandover(Relocation relocation, MoveBook book) {
        this.relocation = relocation;
        this.book = book;
    }

    void run() throws SQLException {
        for (LogicalDatabase before : relocation.before().databases()) {
            LogicalDatabase after = relocation.after().database(before.name());
            if (after != null) {
                handOver(before, after);
            }
        }
    }

    private void handOver(LogicalDatabase before, LogicalDatabase after) throws SQLException {
        String oldHome = before.defaultShard().server();
        String newHome = after.defaultShard().server();
        if (!oldHome.equals(newHome)) {
            for (LogicalTable table : before.tables()) {
                if (hasIds(table) && table.rule().ids() == IdKind.SNOWFLAKE) {
                    moveLead(table, oldHome, newHome);
                    moveWorkers(oldHome, newHome);
                } else if (hasIds(table) && IdSchema.usesSequence(table)) {
                    moveSequence(table, oldHome, newHome);
                }
            }
        }
        for (TableMove move : relocation.tables()) {
            if (move.database().equals(before.name()) && hasIds(move.shadowed())) {
                continueCounters(move, IdSchema.usesSequence(before.tableToDrop(move.table())), newHome);
            }
        }
    }

    private static boolean hasIds(LogicalTable table) {
        TableSchema schema = table.schema();
        return schema != null && schema.autoIncrement() != null;
    }

    /** The old row is closed before it is read, so that it grants nothing which the new one grants again. */
    private void moveSequence(LogicalTable table, String oldHome, String newHome) throws SQLException {
        Sequence closed = book.on(oldHome, jdbc -> {
            raise(jdbc, table, 1);
            jdbc.execute(
                    "UPDATE " + IdSchema.SEQUENCES + " SET issuer = CONCAT(?, IF(issuer = ?, issuer, ''))" + OF_TABLE
                            + " AND LEFT(issuer, 1) <> ?",
                    IdSchema.MOVED,
                    IdSchema.REDIS,
                    table.database(),
                    table.name(),
                    IdSchema.MOVED);
            return sequences(jdbc, table).get(0);
        });
        // With the same epoch and issuer, the hash in Redis stays valid.
        book.on(newHome, jdbc -> {
            raise(jdbc, table, closed.next());
            return jdbc.execute(
                    "UPDATE " + IdSchema.SEQUENCES + " SET epoch = ?, generation = ?, issuer = ?" + OF_TABLE,
                    closed.epoch(),
                    closed.generation(),
                    closed.issuer().substring(IdSchema.MOVED.length()),
                    table.database(),
                    table.name());
        });
    }

    private void moveLead(LogicalTable table, String oldHome, String newHome) throws SQLException {
        long lead = book.on(oldHome, jdbc -> {
            jdbc.execute(IdSchema.CREATE_LEADS);
            return jdbc.number("SELECT lead_millis FROM " + IdSchema.LEADS + OF_TABLE, table.database(), table.name());
        });
        if (lead > 0) {
            book.on(newHome, jdbc -> {
                jdbc.execute(IdSchema.CREATE_LEADS);
                return jdbc.execute(
                        "INSERT INTO " + IdSchema.LEADS
                                + " VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE lead_millis = GREATEST(lead_millis, ?)",
                        table.database(),
                        table.name(),
                        lead,
                        lead);
            });
        }
    }

    /** The new home leases no worker id that the old one may still honour, nor a millisecond that it has used. */
    private void moveWorkers(String oldHome, String newHome) throws SQLException {
        List<String> rows = book.on(oldHome, jdbc -> {
            jdbc.execute(IdSchema.CREATE_WORKERS);
            return jdbc.list(
                    "SELECT worker, reserved_through, holder NOT IN ('', '" + IdSchema.MOVED + "'), expires_at FROM "
                            + IdSchema.WORKERS,
                    row -> "(%s, '%s', %s, %s)"
                            .formatted(
                                    row.getInt(1),
                                    row.getLong(4) == 0 ? "" : IdSchema.MOVED,
                                    row.getLong(2),
                                    row.getLong(4) + (row.getBoolean(3) ? WORKER_QUARANTINE.toMillis() : 0)));
        });
        if (!rows.isEmpty()) {
            book.on(newHome, jdbc -> {
                jdbc.execute(IdSchema.CREATE_WORKERS);
                return jdbc.execute("INSERT INTO " + IdSchema.WORKERS + " VALUES " + String.join(", ", rows)
                        + " ON DUPLICATE KEY UPDATE holder = IF(VALUES(holder) = '', holder, VALUES(holder)),"
                        + " reserved_through = GREATEST(reserved_through, VALUES(reserved_through)),"
                        + " expires_at = GREATEST(expires_at, VALUES(expires_at))");
            });
        }
    }

    private void continueCounters(TableMove move, boolean hadSequence, String home) throws SQLException {
        LogicalTable table = move.shadowed();
        long granted = hadSequence
                ? book.on(home, jdbc -> sequences(jdbc, table)).stream()
                        .mapToLong(Sequence::next)
                        .findFirst()
                        .orElse(1)
                : 1;
        // A sequence in use is above its tables' counters already.
        if (granted > 1 && IdSchema.usesSequence(table)) {
            return;
        }
        BigDecimal next = BigDecimal.valueOf(granted);
        for (PhysicalTable holder : move.holders()) {
            next = next.max(counter(relocation.fenced().getOrDefault(holder, holder)));
        }
        if (IdSchema.usesSequence(table)) {
            long floor = next.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
            book.on(home, jdbc -> raise(jdbc, table, floor));
        } else if (table.rule().ids() != IdKind.SNOWFLAKE) {
            for (PhysicalTable target : move.targets()) {
                setCounter(target, next);
            }
        }
    }

    /** Zero for a table that is not there. */
    private BigDecimal counter(PhysicalTable table) throws SQLException {
        return TableStatistics.read(book.connections(), table, "IFNULL(AUTO_INCREMENT, 0)");
    }

    private void setCounter(PhysicalTable table, BigDecimal next) throws SQLException {
        BigDecimal present = counter(table);
        // One that is gone has its final name, which it gets only after this step.
        if (present.signum() > 0 && present.compareTo(next) < 0) {
            book.on(
                    table.shard().server(),
                    jdbc -> jdbc.execute("ALTER TABLE " + new String(table.qualifiedName(), StandardCharsets.UTF_8)
                            + " AUTO_INCREMENT = " + next.toPlainString()));
        }
    }

    private static int raise(Jdbc jdbc, LogicalTable table, long next) throws SQLException {
        jdbc.execute(IdSchema.CREATE_SEQUENCES);
        return jdbc.execute(
                "INSERT INTO " + IdSchema.SEQUENCES + " VALUES (?, ?, ?, ?, ?, '', 0)"
                        + " ON DUPLICATE KEY UPDATE next_id = GREATEST(next_id, ?)",
                table.database(),
                table.name(),
                next,
                ThreadLocalRandom.current().nextLong(),
                ThreadLocalRandom.current().nextLong(),
                next);
    }

    private static List<Sequence> sequences(Jdbc jdbc, LogicalTable table) throws SQLException {
        jdbc.execute(IdSchema.CREATE_SEQUENCES);
        return jdbc.list(
                "SELECT next_id, epoch, generation, issuer FROM " + IdSchema.SEQUENCES + OF_TABLE,
                row -> new Sequence(row.getLong(1), row.getLong(2), row.getLong(3), row.getString(4)),
                table.database(),
                table.name());
    }
}
