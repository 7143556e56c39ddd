package io.shardline.migration.derived;

import io.shardline.config.Daemons;
import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Stands for election as the maintainer of each database that has derived tables or quality checks. Without any, it opens no connection. */
public final class Maintenance implements AutoCloseable {
    private static final Duration LOOK = Duration.ofMillis(200);

    private final Home home;
    private final ScheduledExecutorService looks = Daemons.scheduler("shardline-derived");
    private final Map<String, Term> terms = new HashMap<>();

    private Maintenance(Home home) {
        this.home = home;
    }

    /** Returns at once. To be closed before the proxy. */
    @SuppressWarnings("FutureReturnValueIgnored") // The looks run until close().
    public static Maintenance start(Home home) {
        Maintenance maintenance = new Maintenance(home);
        maintenance.looks.scheduleWithFixedDelay(maintenance::look, 0, LOOK.toMillis(), TimeUnit.MILLISECONDS);
        return maintenance;
    }

    private synchronized void look() {
        Rules rules = home.topology().get().rules();
        terms.values().removeIf(Term::hasEnded);
        for (DatabaseRule database : rules.databases().values()) {
            if (database.needsMaintainer() && !looks.isShutdown()) {
                terms.computeIfAbsent(database.name(), name -> Term.stand(home, rules, database));
            }
        }
    }

    @Override
    public synchronized void close() {
        looks.shutdown();
        terms.values().forEach(Term::end);
        terms.clear();
    }
}
