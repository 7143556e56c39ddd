package io.shardline.migration.derived;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.derived.Status;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.config.Daemons;
import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.schema.DerivedTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A proxy's wait for the {@link Seat} of one database, and its time there. It ends with any failure; another follows. */
final class Term {
    private static final Logger LOG = LoggerFactory.getLogger(Term.class);
    private static final RateLimiter WARNINGS = RateLimiter.create(0.1);
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration END_LIMIT = Duration.ofSeconds(5);
    private static final int TICKS_PER_REPORT = 5;

    /** How long the rules of a command may be ahead of this proxy's. */
    private static final int TICKS_FOR_AN_EDIT = 50;

    private final Home home;
    private final Rules rules;
    private final DatabaseRule database;
    private final Thread thread;
    private final Map<String, Keeper> keepers = new ConcurrentHashMap<>();
    private final Map<String, Status> reported = new HashMap<>();

    /** The tick at which each open request was first seen. */
    private final Map<Long, Long> seen = new HashMap<>();

    private final CountDownLatch ending = new CountDownLatch(1);

    private Term(Home home, Rules rules, DatabaseRule database) {
        this.home = home;
        this.rules = rules;
        this.database = database;
        this.thread = Daemons.thread("shardline-derived-" + database.name(), this::run);
    }

    static Term stand(Home home, Rules rules, DatabaseRule database) {
        Term term = new Term(home, rules, database);
        term.thread.start();
        return term;
    }

    boolean hasEnded() {
        return !thread.isAlive();
    }

    void end() {
        ending.countDown();
        Uninterruptibles.joinUninterruptibly(thread, END_LIMIT);
    }

    private void run() {
        try (ServerPools servers = ServerPools.of(ConnectionGuard.NONE, rules);
                Seat seat = new Seat(servers.dedicated(StatusBook.serverOf(database)), database.name())) {
            while (goesOn(TICK)) {
                if (seat.take()) {
                    LOG.info("This proxy now maintains the derived tables and quality checks of {}", database.name());
                    serve(new Office(
                            home,
                            database.name(),
                            StatusBook.serverOf(database),
                            servers,
                            seat,
                            Collections.unmodifiableMap(keepers)));
                    return;
                }
            }
        } catch (SQLException | RuntimeException e) {
            if (WARNINGS.tryAcquire()) {
                LOG.warn("This proxy cannot be the maintainer of {} for now: {}", database.name(), e.toString());
            }
            var unused = goesOn(PAUSE);
        }
    }

    private boolean goesOn(Duration after) {
        if (Uninterruptibles.awaitUninterruptibly(ending, after)) {
            return false;
        }
        Rules now = home.topology().get().rules();
        DatabaseRule ruled = now.databases().get(database.name());
        return ruled != null
                && ruled.needsMaintainer()
                && StatusBook.serverOf(ruled).equals(StatusBook.serverOf(database))
                && now.servers().equals(rules.servers());
    }

    private void serve(Office office) throws SQLException {
        Requests.prepare(office.servers(), office.server());
        reported.putAll(office.seat().with(held -> StatusBook.read(new Jdbc(held), database.name())));
        Inspector inspector = Inspector.start(office);
        Janitor janitor = Janitor.start(office);
        try (inspector) {
            for (long tick = 0; goesOn(tick == 0 ? Duration.ZERO : TICK); tick++) {
                appoint(office);
                long now = tick;
                office.seat().with(held -> exchange(office, new Jdbc(held), now));
                if (tick % TICKS_PER_REPORT == 0) {
                    office.seat().confirm();
                }
            }
        } finally {
            keepers.values().forEach(Keeper::stop);
            janitor.close();
            keepers.values().forEach(Keeper::awaitEnd);
        }
    }

    /** A keeper ends by itself with its table's rule. */
    private void appoint(Office office) {
        keepers.values().removeIf(Keeper::hasEnded);
        List<Keeper> added = office.tables().stream()
                .map(DerivedTable::name)
                .filter(name -> !keepers.containsKey(name))
                .map(name -> new Keeper(office, name, reported.getOrDefault(name, Status.NONE)))
                .toList();
        added.forEach(keeper -> keepers.put(keeper.table(), keeper));
        added.forEach(Keeper::start);
    }

    /** A table's status is written before the answers that it reflects. */
    private boolean exchange(Office office, Jdbc jdbc, long tick) throws SQLException {
        for (Keeper keeper : keepers.values()) {
            Map<Long, Answer> answers = keeper.inbox().takeAnswers();
            Status status = keeper.status();
            Status last = reported.getOrDefault(keeper.table(), Status.NONE);
            boolean urgent = !answers.isEmpty() || last.freshAsOf() == null;
            if (!status.equals(last) && (urgent || tick % TICKS_PER_REPORT == 0)) {
                StatusBook.write(jdbc, database.name(), keeper.table(), status);
                reported.put(keeper.table(), status);
            }
            for (Map.Entry<Long, Answer> answer : answers.entrySet()) {
                Requests.answer(jdbc, answer.getKey(), answer.getValue());
            }
        }
        Map<Long, Request> open = Requests.open(jdbc, database.name());
        seen.keySet().retainAll(open.keySet());
        for (Map.Entry<Long, Request> each : open.entrySet()) {
            Keeper keeper = keepers.get(each.getValue().table());
            if (keeper == null && tick - seen.computeIfAbsent(each.getKey(), first -> tick) > TICKS_FOR_AN_EDIT) {
                Requests.answer(
                        jdbc,
                        each.getKey(),
                        Answer.failed("the rules that the proxies run have no such derived table"));
            }
        }
        synchronized (office) {
            for (Keeper keeper : keepers.values()) {
                keeper.inbox()
                        .show(Maps.filterValues(open, request -> request.table().equals(keeper.table())));
            }
        }
        return true;
    }
}
