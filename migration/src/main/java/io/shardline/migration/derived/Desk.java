package io.shardline.migration.derived;

import com.google.common.base.Stopwatch;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.derived.Status;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Where a command reads the state of one database's derived tables, and has their maintainer work for it. */
public final class Desk implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    /** Long enough for an election. */
    private static final Duration VACANCY = Duration.ofSeconds(5);

    private final ServerPools servers;
    private final String database;
    private final String server;

    public Desk(Rules rules, DatabaseRule database) {
        this.servers = ServerPools.of(ConnectionGuard.NONE, rules);
        this.database = database.name();
        this.server = StatusBook.serverOf(database);
    }

    /** By table; one that has never been worked on has none. */
    public Map<String, Status> statuses() throws SQLException {
        return servers.with(server, connection -> StatusBook.read(new Jdbc(connection), database));
    }

    public boolean isMaintained() throws SQLException {
        return servers.with(server, connection -> Seat.isTaken(new Jdbc(connection), database));
    }

    /** Tells each answer, in the order of the requests. They outlast a change of the maintainer. */
    public void ask(List<Request> requests, BiConsumer<Request, Answer> answered)
            throws SQLException, InterruptedException {
        List<Long> ids = Requests.submit(servers, server, database, requests);
        try (Connection connection = servers.dedicated(server)) {
            Jdbc jdbc = new Jdbc(connection);
            Stopwatch vacant = Stopwatch.createStarted();
            for (int index = 0; index < ids.size(); index++) {
                Answer answer = await(jdbc, ids.get(index), vacant);
                Requests.withdraw(jdbc, ids.get(index));
                answered.accept(requests.get(index), answer);
            }
        }
    }

    private Answer await(Jdbc jdbc, long id, Stopwatch vacant) throws SQLException, InterruptedException {
        while (true) {
            Optional<Answer> answer = Requests.answerTo(jdbc, id);
            if (answer.isPresent()) {
                return answer.get();
            }
            if (Seat.isTaken(jdbc, database)) {
                vacant.reset().start();
            } else if (vacant.elapsed().compareTo(VACANCY) > 0) {
                return Answer.failed(
                        "no proxy maintains the derived tables of " + database + "; start one with 'shardline serve'");
            }
            Thread.sleep(POLL.toMillis());
        }
    }

    @Override
    public void close() {
        servers.close();
    }
}
