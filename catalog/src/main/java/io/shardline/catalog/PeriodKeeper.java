package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.Slice;
import io.shardline.config.SplitRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Slices;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which periods a split table has: on demand, ahead of time, and by its {@code keep}. One thread. */
public final class PeriodKeeper {
    /** How far a round has come. After any but the last, another is due. */
    public enum Progress {
        /** A schema change or a cutover runs on the table, a session has locked it, or another proxy works on its periods. */
        BLOCKED,
        PARTIAL,
        DONE
    }

    private static final Duration ROUND = Duration.ofMillis(500);
    private static final Logger LOG = LoggerFactory.getLogger(PeriodKeeper.class);

    /**
     * What one round works with. It takes one step at least, and no further one once it is overdue.
     *
     * @param moving whether the table is being resharded, or kept ready for a rollback. Periods then only come.
     */
    private record Round(
            LogicalTable table,
            PeriodTables tables,
            Servers servers,
            Survey survey,
            Instant now,
            boolean moving,
            BooleanSupplier overdue) {
        SplitRule rule() {
            return tables.slices().rule();
        }

        LocalDate today() {
            return LocalDate.ofInstant(now, rule().zone());
        }
    }

    private interface Work {
        Progress run(Round round) throws SQLException;
    }

    private final CatalogKeeper keeper;
    private final Supplier<Rules> inForce;
    private final Surveyor surveyor;
    private final EntrySweep sweep = new EntrySweep();

    PeriodKeeper(CatalogKeeper keeper, Supplier<Rules> inForce, Surveyor surveyor) {
        this.keeper = keeper;
        this.inForce = inForce;
        this.surveyor = surveyor;
    }

    /** Gives these periods their tables, or throws {@link SqlException}. */
    public Progress provide(LogicalTable table, List<LocalDate> periods) {
        SplitRule rule = Objects.requireNonNull(table.slices()).rule();
        try {
            return inTurn(table, round -> {
                for (LocalDate period : periods) {
                    if (rule.isExpired(period, round.today())) {
                        throw ErrorCode.PERIOD_EXPIRED.exception(table.name(), rule.label(period));
                    }
                }
                return open(periods, round);
            });
        } catch (SQLException e) {
            throw ErrorCode.PERIOD_UNAVAILABLE.exception(
                    table.name(), rule.label(periods.get(0)), UnreachableException.reason(e));
        }
    }

    private static Progress open(List<LocalDate> periods, Round round) throws SQLException {
        Slices slices = round.tables().slices();
        long added = periods.stream()
                .filter(period -> !slices.dated().containsKey(period))
                .count();
        if (added > 0 && (slices.dated().size() + added) * slices.width() > SplitRule.MAX_TABLES) {
            throw new SQLException("its periods would have over " + SplitRule.MAX_TABLES
                    + " physical tables; check the dates, or set 'keep'");
        }
        boolean begun = false;
        for (LocalDate period : periods) {
            Slice present = slices.dated().get(period);
            if (present instanceof Slice.Live) {
                continue;
            }
            if (begun && round.overdue().getAsBoolean()) {
                return Progress.PARTIAL;
            }
            begun = true;
            if (!(present instanceof Slice.Retired retired)) {
                round.tables().create(period);
                LOG.info("Created the period {} of {}", round.rule().label(period), round.table());
            } else if (round.moving()) {
                throw new SQLException("that period is retired, and comes back only after 'shardline reshard finish'");
            } else if (retired.isDoomed()) {
                throw new SQLException("its former rows are being dropped; try again later");
            } else {
                round.tables().restore(period);
                LOG.info("Brought back the period {} of {}", round.rule().label(period), round.table());
            }
        }
        return Progress.DONE;
    }

    /** Whether {@link #tend} would have something to do at this time. */
    public static boolean isDue(Slices slices, Instant now) {
        LocalDate today = LocalDate.ofInstant(now, slices.rule().zone());
        return !slices.dated().keySet().containsAll(slices.rule().coming(today))
                || !expiring(slices, today).isEmpty()
                || !returning(slices, today).isEmpty()
                || !lapsed(slices, now).isEmpty();
    }

    private static List<LocalDate> expiring(Slices slices, LocalDate today) {
        return slices.live().stream()
                .filter(period -> slices.rule().isExpired(period, today))
                .toList();
    }

    private static List<LocalDate> returning(Slices slices, LocalDate today) {
        return slices.retired().stream()
                .filter(retired -> !retired.isDoomed() && !slices.rule().isExpired(retired.period(), today))
                .map(Slice.Retired::period)
                .toList();
    }

    private static List<Slice.Retired> lapsed(Slices slices, Instant now) {
        List<LocalDate> returning =
                returning(slices, LocalDate.ofInstant(now, slices.rule().zone()));
        return slices.retired().stream()
                .filter(retired -> !returning.contains(retired.period())
                        && !retired.since().plus(slices.rule().grace()).isAfter(now))
                .toList();
    }

    /** Brings back, retires, drops and creates what the rule asks for by the servers' clocks. */
    public Progress tend(LogicalTable table) throws SQLException {
        return inTurn(table, round -> {
            if (round.moving()) {
                round.tables().replaceSpares();
                return open(round.rule().coming(round.today()), round);
            }
            List<LocalDate> returning = returning(round.tables().slices(), round.today());
            if (open(returning, round) != Progress.DONE) {
                return Progress.PARTIAL;
            }
            round.tables().replaceSpares();
            return retire(round) && drop(round) ? open(round.rule().coming(round.today()), round) : Progress.PARTIAL;
        });
    }

    private static boolean retire(Round round) throws SQLException {
        PeriodTables tables = round.tables();
        for (Slice.Retired retired : tables.slices().retired()) {
            tables.gather(retired.period(), retired);
        }
        for (LocalDate period : expiring(tables.slices(), round.today())) {
            tables.retire(new Slice.Retired(period, round.now()));
            LOG.warn(
                    "Retired the period {} of {}; until {} a longer 'keep' brings it back",
                    round.rule().label(period),
                    round.table(),
                    round.now().plus(round.rule().grace()));
            if (round.overdue().getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    private boolean drop(Round round) throws SQLException {
        for (Slice.Retired lapsed : lapsed(round.tables().slices(), round.now())) {
            Slice.Retired doomed = Slice.Retired.doomed(lapsed.period());
            if (!lapsed.equals(doomed)) {
                round.tables().retire(doomed);
            }
            if (!sweep.advance(
                    round.table(),
                    doomed.period(),
                    round.servers(),
                    round.survey().holdings(),
                    round.overdue())) {
                return false;
            }
            round.tables().drop(doomed);
            LOG.warn("Dropped the period {} of {}", round.rule().label(doomed.period()), round.table());
            if (round.overdue().getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    /** The claim keeps schema changes out, so that each reaches a period or is in the definition that it is made from. */
    private Progress inTurn(LogicalTable known, Work work) throws SQLException {
        Rules rules = inForce.get();
        ChangeClaim claim = keeper.claim(rules, List.of(known));
        if (claim == null) {
            return Progress.BLOCKED;
        }
        try {
            if (claim.followsUnfinished()) {
                throw new SQLException("a schema change to it is unfinished; repeat that statement");
            }
            Servers servers = keeper.links().serversOf(rules, null);
            return servers.locked(() -> {
                Survey survey = surveyor.survey(rules, servers, false);
                TableName name = TableName.of(known);
                LogicalTable table = survey.table(name);
                if (table.schema() == null) {
                    return Progress.DONE;
                }
                Finding finding = survey.findings().get(name);
                boolean misplaced = finding != null && !(finding instanceof Finding.Outdated);
                boolean moving = isMoving(table, survey.holdings(), servers);
                if (survey.holdings().isFenced(name) || (moving && misplaced)) {
                    return Progress.BLOCKED;
                }
                if (misplaced
                        || survey.holdings().recordsOf(name).stream()
                                .anyMatch(record -> record.fence() != PlacementRecord.Fence.NONE)) {
                    throw new SQLException("its layout is being changed");
                }
                PeriodTables tables = new PeriodTables(table, servers, survey);
                if (tables.areLocked()) {
                    return Progress.BLOCKED;
                }
                long end = System.nanoTime() + ROUND.toNanos();
                try {
                    return work.run(new Round(
                            table,
                            tables,
                            servers,
                            survey,
                            clock(table, survey, servers),
                            moving,
                            () -> System.nanoTime() - end > 0));
                } catch (SQLException e) {
                    if (tables.areLocked()) {
                        return Progress.BLOCKED;
                    }
                    throw e;
                } finally {
                    tables.announce();
                }
            });
        } catch (RulesException e) {
            throw new SQLException(e.getMessage(), e);
        } finally {
            claim.end(ChangeClaim.Outcome.UNCHANGED);
        }
    }

    private static boolean isMoving(LogicalTable table, Holdings holdings, Servers servers) throws SQLException {
        TableName name = TableName.of(table);
        Jdbc home = servers.holding(holdings.locate(table.physicalTables().get(0)));
        return holdings.isMoving(name)
                || RelocationRecord.inState(home, RelocationRecord.State.RECORDED).stream()
                        .flatMap(move -> move.plan().tables().stream())
                        .anyMatch(moved -> moved.name().equals(name));
    }

    /** Returns once no round that was under way at the call is, in any proxy. */
    public void awaitRounds() {
        try {
            keeper.links().serversOf(inForce.get(), null).locked(() -> true);
        } catch (SQLException e) {
            throw new UnreachableException("the servers", UnreachableException.reason(e));
        }
    }

    /** The slowest of the table's servers, so that one clock which runs ahead drops nothing. */
    private static Instant clock(LogicalTable table, Survey survey, Servers servers) throws SQLException {
        long seconds = Long.MAX_VALUE;
        for (Jdbc jdbc : servers.holders(survey.placementOf(table).locations())) {
            seconds = Math.min(seconds, jdbc.number("SELECT UNIX_TIMESTAMP()"));
        }
        return Instant.ofEpochSecond(seconds);
    }

    /** For the operator: what these rules would retire, drop and bring back. */
    static List<String> effects(Survey survey, Servers servers) throws SQLException {
        List<String> effects = new ArrayList<>();
        for (LogicalTable table : survey.topology().splitTables()) {
            Slices slices = Objects.requireNonNull(table.slices());
            if (slices.dated().isEmpty()
                    || (slices.rule().keep() == null && slices.retired().isEmpty())) {
                continue;
            }
            Instant now = clock(table, survey, servers);
            LocalDate today = LocalDate.ofInstant(now, slices.rule().zone());
            List<LocalDate> lapsed =
                    lapsed(slices, now).stream().map(Slice.Retired::period).toList();
            String retired = "retired now, and dropped after "
                    + now.plus(slices.rule().grace()) + " unless 'keep' is lengthened";
            for (Map.Entry<String, List<LocalDate>> fate : List.of(
                    Map.entry(retired, expiring(slices, today)),
                    Map.entry("dropped now, for good", lapsed),
                    Map.entry("brought back", returning(slices, today)))) {
                if (!fate.getValue().isEmpty()) {
                    effects.add(describe(fate.getValue(), slices.rule()) + " of " + table
                            + (fate.getValue().size() == 1 ? " is " : " are ") + fate.getKey());
                }
            }
        }
        return effects;
    }

    private static String describe(List<LocalDate> periods, SplitRule rule) {
        String first = rule.label(periods.get(0));
        return periods.size() == 1
                ? "the period " + first
                : "the " + periods.size() + " periods from " + first + " to "
                        + rule.label(periods.get(periods.size() - 1));
    }
}
