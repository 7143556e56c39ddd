package io.shardline.migration.stream;

import io.shardline.catalog.Jdbc;
import io.shardline.config.Daemons;
import io.shardline.migration.table.Row;
import io.shardline.migration.table.ServerPools;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The rows that change in some tables, on any number of servers. After a failure it is closed, and a new one opened. */
public final class ChangeStream implements AutoCloseable {
    private static final Duration LONGEST_READ = Duration.ofSeconds(1);

    private final ServerPools servers;
    private final List<Watch> watches;
    private final Map<String, Position> starts;
    private final Backlog backlog;
    private final List<LogDump> dumps = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    /** @param starts for each server of the watched tables; empty to follow none, and report only what is {@link #add}ed */
    public ChangeStream(ServerPools servers, List<Watch> watches, Map<String, Position> starts) {
        this.servers = servers;
        this.watches = List.copyOf(watches);
        this.starts = Map.copyOf(starts);
        this.backlog = new Backlog(watches.size(), starts);
    }

    /** Starts the followers, each of which tells {@code failed}, on its own thread, why it has stopped. */
    public void start(Consumer<Throwable> failed) throws SQLException {
        for (Map.Entry<String, Position> start : starts.entrySet()) {
            String server = start.getKey();
            boolean foldsCase =
                    servers.with(server, connection -> new Jdbc(connection).number("SELECT @@lower_case_table_names"))
                            != 0;
            SourceLog log = new SourceLog(servers, server);
            Follower follower =
                    new Follower(log, new WatchedTables(server, foldsCase, watches), backlog, start.getValue());
            LogDump dump = log.dump();
            dumps.add(dump);
            Thread thread = Daemons.thread("shardline-stream-" + server, () -> {
                try {
                    follower.follow(dump);
                } catch (SQLException | RuntimeException | Error e) {
                    failed.accept(e);
                    backlog.close();
                }
            });
            threads.add(thread);
            thread.start();
        }
    }

    /** Where the logs end now. */
    public Map<String, Position> ends() throws SQLException {
        Map<String, Position> ends = new HashMap<>();
        for (Map.Entry<String, Position> start : starts.entrySet()) {
            Position end = new SourceLog(servers, start.getKey()).end();
            if (end.node() != start.getValue().node()) {
                throw new LostPositionException(start.getKey(), "another node has become its primary");
            }
            ends.put(start.getKey(), end);
        }
        return ends;
    }

    /** Whether all changes before these positions have been reported, within the limit. Not for the consumer's thread. */
    public boolean awaitRead(Map<String, Position> ends, Duration limit) throws InterruptedException {
        return backlog.awaitRead(ends, false, limit);
    }

    /** Reports a row as changed, whether or not the backlog is full. */
    public void add(int watch, Row row) {
        backlog.force(watch, row);
    }

    /** Waits until the backlog is full, {@link #wake} is called, or the limit has passed. */
    public void awaitWork(Duration limit) throws InterruptedException {
        backlog.awaitWork(limit);
    }

    public void wake() {
        backlog.wake();
    }

    /**
     * Empties the backlog. When it returns, reads from the sources see these changes.
     *
     * @param waiting is told what holds it up
     */
    public Changes take(Consumer<String> waiting) throws SQLException, InterruptedException {
        Changes changes = backlog.take();
        for (Map.Entry<String, Set<String>> server : changes.committed().entrySet()) {
            new SourceLog(servers, server.getKey()).awaitVisible(server.getValue(), waiting);
        }
        return changes;
    }

    /**
     * Adds to changes that were taken every row that has changed since, up to now. Those are reported again later, as
     * reads may not see them yet. Gives false, and adds none, if they are too many or too far off.
     */
    public boolean extendToNow(Changes changes) throws SQLException, InterruptedException {
        boolean reached = backlog.awaitRead(ends(), true, LONGEST_READ);
        if (reached) {
            backlog.copyTo(changes.rows());
        }
        return reached;
    }

    @Override
    public void close() {
        backlog.close();
        threads.forEach(Thread::interrupt);
        dumps.forEach(LogDump::close);
    }
}
