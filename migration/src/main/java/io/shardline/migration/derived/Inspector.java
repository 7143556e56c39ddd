package io.shardline.migration.derived;

import com.google.common.collect.Comparators;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.quality.Measure;
import io.shardline.catalog.quality.Result;
import io.shardline.catalog.quality.ResultBook;
import io.shardline.config.Daemons;
import io.shardline.config.DatabaseRule;
import io.shardline.config.QualityCheck;
import io.shardline.config.QualityRule;
import io.shardline.config.Rules;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a database's quality checks as they fall due, one statement at a time, on a thread of its own. */
final class Inspector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Inspector.class);
    private static final Duration ROUND = Duration.ofMillis(200);
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

    /** A change of these may let a check run that could not. */
    private record Setting(Rules rules, List<ColumnSchema> columns) {}

    /** A table's last run that had errors. The pause doubles, since a scan may fail only at its end. */
    private record Setback(Setting setting, Instant at, Duration pause) {}

    private final Office office;
    private final ScheduledExecutorService rounds = Daemons.scheduler("shardline-quality");
    private final Map<ResultBook.Key, Result> results;
    private final Map<String, Setback> setbacks = new HashMap<>();

    /** Those of the table that is being checked. */
    private volatile Clients clients;

    private Inspector(Office office, Map<ResultBook.Key, Result> results) {
        this.office = office;
        this.clients = new Clients(office);
        this.results = new ConcurrentHashMap<>(results);
    }

    /** Goes on from the stored results, so neither a restart nor an election repeats a check or forgets a count. */
    @SuppressWarnings("FutureReturnValueIgnored") // The rounds run until close().
    static Inspector start(Office office) throws SQLException {
        Inspector inspector =
                new Inspector(office, office.seat().with(held -> ResultBook.read(new Jdbc(held), office.database())));
        inspector.rounds.scheduleWithFixedDelay(inspector::round, 0, ROUND.toMillis(), TimeUnit.MILLISECONDS);
        return inspector;
    }

    private void round() {
        Topology topology = office.topology();
        LogicalDatabase database = topology.database(office.database());
        if (database == null) {
            return;
        }
        try {
            forgetRemoved();
            for (QualityRule rule : database.rule().quality().values()) {
                DerivedTable derived = database.derived(rule.table());
                if (derived == null || derived.serving() != null) {
                    inspect(topology.rules(), database, rule);
                }
            }
        } catch (SQLException | RuntimeException e) {
            if (!rounds.isShutdown()) {
                LOG.warn("Cannot record the quality checks of {}: {}", office.database(), e.toString());
            }
        }
    }

    /** Or a check that is added again would compare with a count of long ago, and bring back an old failure. */
    private void forgetRemoved() {
        Set<ResultBook.Key> removed = new HashSet<>(results.keySet());
        DatabaseRule database = office.topology().rules().databases().get(office.database());
        if (database != null) {
            for (QualityRule rule : database.quality().values()) {
                rule.checks().forEach(check -> removed.remove(ResultBook.Key.of(rule, check)));
            }
        }
        try {
            for (ResultBook.Key key : removed) {
                office.seat().with(held -> ResultBook.delete(new Jdbc(held), office.database(), key));
                results.remove(key);
            }
        } catch (SQLException e) {
            LOG.debug("Cannot forget the removed checks of {} yet", office.database(), e);
        }
    }

    private void inspect(Rules rules, LogicalDatabase database, QualityRule rule) throws SQLException {
        LogicalTable table = database.tableToDrop(rule.table());
        TableSchema schema = table.schema();
        Setting setting = new Setting(rules, schema == null ? List.of() : schema.columns());
        Setback last = setbacks.get(rule.table());
        boolean persists = last != null && last.setting().equals(setting);
        boolean retry =
                last == null || !persists || last.at().plus(last.pause()).isBefore(Instant.now());
        boolean scheduled = rule.checks().stream().anyMatch(check -> isScheduled(rule, resultOf(rule, check)));
        List<QualityCheck> due = rule.checks().stream()
                .filter(check -> scheduled || (retry && !isSettled(resultOf(rule, check))))
                .toList();
        if (due.isEmpty()) {
            return;
        }
        try {
            run(table, rule, due);
        } finally {
            Duration pause = last != null && persists
                    ? Comparators.min(
                            last.pause().multipliedBy(2), rule.schedule().every())
                    : FIRST_PAUSE;
            setbacks.put(rule.table(), new Setback(setting, Instant.now(), Comparators.max(pause, FIRST_PAUSE)));
        }
        if (due.stream().allMatch(check -> isSettled(resultOf(rule, check)))) {
            setbacks.remove(rule.table());
        }
    }

    private static boolean isSettled(Result result) {
        return result.measure() != null && result.error() == null;
    }

    private static boolean isScheduled(QualityRule rule, Result result) {
        Measure measure = result.measure();
        return measure != null
                && result.error() == null
                && !rule.schedule().after(measure.at()).isAfter(Instant.now());
    }

    /** A check that cannot run keeps no other from running. */
    private void run(LogicalTable table, QualityRule rule, List<QualityCheck> due) throws SQLException {
        List<QualityCheck> possible = new ArrayList<>();
        for (QualityCheck check : due) {
            String obstacle = obstacle(table, check);
            if (obstacle == null) {
                possible.add(check);
            } else {
                keepError(rule, check, obstacle);
            }
        }
        if (!possible.isEmpty()) {
            try (Clients sessions = new Clients(office);
                    Lookout lookout = Lookout.post(office.topology().rules(), table, sessions)) {
                clients = sessions;
                if (!rounds.isShutdown()) {
                    measure(table, rule, possible, lookout);
                }
            }
        }
    }

    private void measure(LogicalTable table, QualityRule rule, List<QualityCheck> checks, Lookout lookout)
            throws SQLException {
        Census census;
        try {
            census = Census.take(clients, table, checks);
        } catch (SQLException e) {
            for (QualityCheck check : checks) {
                keepError(rule, check, lookout.explain(e));
            }
            return;
        }
        for (QualityCheck check : checks) {
            Result last = resultOf(rule, check);
            try {
                keep(rule, check, last.with(census.measure(check, last.measure()), check));
            } catch (SQLException e) {
                keepError(rule, check, lookout.explain(e));
            }
        }
    }

    /** A table without a definition is left to the statement, whose error says why it has none. */
    private static @Nullable String obstacle(LogicalTable table, QualityCheck check) {
        TableSchema schema = table.schema();
        return check.columns().stream()
                .filter(column -> schema != null && schema.column(column) == null)
                .map(column -> table + " has no column '" + column + "'")
                .findFirst()
                .orElse(null);
    }

    private Result resultOf(QualityRule rule, QualityCheck check) {
        return results.getOrDefault(ResultBook.Key.of(rule, check), Result.NONE);
    }

    private void keepError(QualityRule rule, QualityCheck check, String reason) throws SQLException {
        Result last = resultOf(rule, check);
        // The end of a term breaks its statements, which says nothing about the check.
        if (!rounds.isShutdown() && !reason.equals(last.error())) {
            LOG.warn("The check {} of {}.{} cannot run: {}", check.name(), office.database(), rule.table(), reason);
            keep(rule, check, last.withError(reason));
        }
    }

    private void keep(QualityRule rule, QualityCheck check, Result result) throws SQLException {
        ResultBook.Key key = ResultBook.Key.of(rule, check);
        office.seat().with(held -> ResultBook.write(new Jdbc(held), office.database(), key, result));
        results.put(key, result);
    }

    @Override
    public void close() {
        rounds.shutdown();
        clients.close();
        Daemons.stop(rounds);
        // The removal of a database's last check ends the term.
        forgetRemoved();
    }
}
