package io.shardline.migration.cutover;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.TableMove;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.TableStatistics;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/**
 * The time during which a move without a change stream must see no write. Proxies refuse them, but a trigger, a client
 * of the server itself or a proxy that has just thawed may not know.
 */
record Standstill(MoveBook book, Relocation relocation, Map<String, Long> lastSecondByServer) {
    /** A table's UPDATE_TIME has whole seconds. */
    private static final long TICK_MILLIS = 1050;

    static Standstill begin(MoveBook book, Relocation relocation) throws SQLException, InterruptedException {
        Map<String, Long> seconds = new HashMap<>();
        for (String server : book.servers()) {
            seconds.put(server, book.on(server, jdbc -> jdbc.number("SELECT UNIX_TIMESTAMP()")));
        }
        Thread.sleep(TICK_MILLIS);
        return new Standstill(book, relocation, seconds);
    }

    /** For when the tables are fenced. */
    void requireUnbroken() throws SQLException {
        for (TableMove move : relocation.tables()) {
            for (PhysicalTable holder : move.holders()) {
                long written = TableStatistics.read(
                                book.connections(),
                                relocation.fenced().getOrDefault(holder, holder),
                                "IFNULL(UNIX_TIMESTAMP(UPDATE_TIME), 0)")
                        .longValue();
                if (written > lastSecondByServer.getOrDefault(holder.shard().server(), 0L)) {
                    throw new SQLException(
                            holder + " on server " + holder.shard().server()
                                    + " was written while writes were stopped, so its copy may be out of date;"
                                    + " stop what writes to it, and run the move again");
                }
            }
        }
    }
}
