package io.shardline.catalog;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.shardline.catalog.RelocationPlan.Rename;
import io.shardline.catalog.RelocationRecord.State;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.routing.placement.MissingPeriods;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tables' side of a change of rules that moves rows: which physical tables are rebuilt, under which names, and the
 * DDL and records of each step. Every step may be repeated, by any process, after any failure. It has connections of its
 * own, and belongs to one thread at a time.
 *
 * <p>The steps are {@link #createShadows}, {@link #requireUnchanged}, {@link #fence}, and then {@link #record} and {@link
 * #dropOld}; or, before the caller's commit point, {@link #unfence} and {@link #dropShadows}.
 */
public final class Relocation implements AutoCloseable {
    private interface Opening {
        Relocation open(Observation observation) throws SQLException;
    }

    private final Rules from;
    private final Rules to;
    private final Dialer dialer;
    private final Observation observation;
    private Stages stages;
    private RelocationPlan plan;

    private Relocation(
            Rules from, Rules to, Dialer dialer, Observation observation, RelocationPlan plan, boolean recorded)
            throws SQLException {
        this.from = from;
        this.to = to;
        this.dialer = dialer;
        this.observation = observation;
        this.plan = plan;
        this.stages = Stages.of(plan, from, to, observation, recorded);
    }

    /**
     * Works out a move under a generation that was never used, and writes nothing.
     *
     * @throws RulesException if the new rules cannot hold the tables, with the reason
     */
    public static Relocation plan(Rules from, Rules to, List<SourceTable> sources, Dialer dialer) throws SQLException {
        return observing(from, to, dialer, observation -> {
            observation.include(sources);
            observation.readSettled();

            return new Relocation(
                    from,
                    to,
                    dialer,
                    observation,
                    new RelocationPlanner(observation, from, to, sources, null).plan(),
                    false);
        });
    }

    public static Relocation open(Rules from, Rules to, long generation) throws SQLException {
        return open(from, to, generation, Dialer.DIRECT);
    }

    /** The move of this generation, at any step from {@link #storePlan} on, also after its end. */
    public static Relocation open(Rules from, Rules to, long generation, Dialer dialer) throws SQLException {
        return observing(from, to, dialer, observation -> {
            List<RelocationRecord> copies = observation.find(generation);
            if (copies.isEmpty()) {
                throw new RulesException("the servers have no plan for the move of generation " + generation);
            }
            RelocationPlan plan = copies.get(0).plan();
            observation.include(plan.sources());
            observation.read();
            return new Relocation(
                    from,
                    to,
                    dialer,
                    observation,
                    plan,
                    copies.stream().anyMatch(copy -> copy.state() == State.RECORDED));
        });
    }

    /**
     * After {@link #record}: the way back, under another generation. Its shadows are the tables that this move fenced,
     * so they lack only what was written since. It too begins with {@link #createShadows}.
     */
    public Relocation reversed() throws SQLException {
        if (!states().containsValue(State.RECORDED)) {
            throw new RulesException("the move of generation " + generation() + " keeps no old tables to go back to");
        }
        List<Long> begun = OtherMoves.plannedReversals(plan, observation.servers());
        return !begun.isEmpty()
                ? open(to, from, begun.get(0), dialer)
                : observing(to, from, dialer, back -> {
                    back.readSettled();
                    return new Relocation(
                            to,
                            from,
                            dialer,
                            back,
                            new RelocationPlanner(back, to, from, List.of(), null).planReversal(plan),
                            false);
                });
    }

    private static Relocation observing(Rules from, Rules to, Dialer dialer, Opening opening) throws SQLException {
        Observation observation = new Observation(List.of(from, to), dialer);
        try {
            return opening.open(observation);
        } catch (SQLException | RuntimeException e) {
            observation.close();
            throw e;
        }
    }

    public long generation() {
        return plan.generation();
    }

    /** Empty if no table is concerned. */
    public List<TableMove> tables() {
        return stages.tables();
    }

    /** Whether this is a way back whose shadows all hold the rows that they had at the cutover, so that none needs a copy. */
    public boolean shadowsHoldRows() {
        return plan.shadowsHoldRows();
    }

    /** The old rules on the tables that serve until the cutover. */
    public Topology before() {
        return stages.before();
    }

    /** The new rules on the shadows and the tables that stay: for reads before the cutover. */
    public Topology shadowed() {
        return stages.shadowed();
    }

    /** The new rules as they are served after {@link #record}, which gives some tables their final names. */
    public Topology after() {
        return stages.after();
    }

    /** Each table that {@link #fence} renames, with its name from then on. */
    public Map<PhysicalTable, PhysicalTable> fenced() {
        return stages.fenced();
    }

    /** Prepares new servers and schemas, and stores the plan, so that the move can be {@linkplain #open opened}. */
    public void storePlan() throws SQLException {
        observation.read();
        Servers servers = observation.servers();
        boolean resumed = requireUnrecorded().contains(State.PLANNED);
        servers.locked(() -> {
            servers.initialise(
                    to, name -> Optional.ofNullable(before().database(name)).map(LogicalDatabase::defaultCollation));
            return true;
        });
        OtherMoves.clearFor(plan, servers);
        if (!resumed && !plan.shadowsHoldRows()) {
            drop(plan.shadows());
        }
        store();
    }

    /** Stores the plan, and creates the shadows that are missing. */
    public void createShadows() throws SQLException {
        storePlan();
        observation.read();
        new Shadows(plan, observation.servers()).create(tables());
        createRoutines();
    }

    /** Whether a table is split by date before or after, so that the plan grows with its periods. */
    public boolean hasPeriods() {
        return plan.tables().stream().anyMatch(RelocationPlan.Table::isSplit);
    }

    /** Whether the moving tables have the same periods in the plan as under the old rules in this topology. */
    public boolean hasPeriodsOf(Topology present) {
        return stages.hasPeriodsOf(present);
    }

    /** The shadows that may answer reads. */
    public Set<PhysicalTable> readableShadows() {
        return stages.readableShadows();
    }

    /**
     * Takes the periods that have come since into the plan, and creates their shadows. Reads must not be shifted.
     *
     * @param missing periods that the copy has met rows of
     */
    public void followPeriods(@Nullable MissingPeriods missing) throws SQLException {
        RelocationPlan fresh = planAgain(missing);
        List<Location> unused = List.copyOf(Sets.difference(Set.copyOf(plan.shadows()), Set.copyOf(fresh.shadows())));
        stages = Stages.of(fresh, from, to, observation, false);
        // First, since a shadow that a stored plan names is taken to have its rows.
        new Shadows(fresh, observation.servers()).create(tables());
        take(fresh);
        observation.onEach(plan.servers(), link -> Shadows.drop(link, unused));
    }

    private RelocationPlan planAgain(@Nullable MissingPeriods missing) throws SQLException {
        observation.readSettled();
        requirePlanned();
        return new RelocationPlanner(observation, from, to, plan.sources(), plan).planAgain(missing);
    }

    private void take(RelocationPlan fresh) throws SQLException {
        boolean sameRoutines = fresh.programs().equals(plan.programs());
        plan = fresh;
        store();
        if (!sameRoutines) {
            createRoutines();
        }
    }

    private void store() throws SQLException {
        observation.onEach(plan.servers(), link -> {
            Collations.store(link.jdbc(), stages.collations());
            RelocationRecord.store(link.jdbc(), plan);
            ShardlineSchema.advanceGeneration(link.jdbc());
        });
    }

    private void createRoutines() throws SQLException {
        for (ProgramStatement statement : plan.programs()) {
            statement.run(observation.servers().named(statement.server()).jdbc());
        }
    }

    /** Throws {@link PeriodsChangedException} if a moving table has a period that the plan lacks. */
    public void requireSamePeriods() throws SQLException {
        if (hasPeriods()) {
            RelocationPlan fresh = planAgain(null);
            MovingPeriods.requireSame(plan, fresh);
        }
    }

    /** Gives the move up. Shadows that {@linkplain #shadowsHoldRows are another move's old tables} are left to that. */
    public void dropShadows() throws SQLException {
        if (!requireUnrecorded().contains(State.PLANNED)) {
            return;
        }
        unfence();
        if (!plan.shadowsHoldRows()) {
            drop(plan.shadows());
        }
        end(generation());
    }

    /**
     * For just before the hold. Takes in the views and routines that were made since the plan, and the lock that {@link
     * #fence} needs.
     *
     * @throws RulesException if moving tables were made or altered since
     * @throws PeriodsChangedException if one has a period that the plan lacks
     */
    public void requireUnchanged() throws SQLException {
        RelocationPlan fresh = planAgain(null);
        MovingPeriods.requireSame(plan, fresh);
        if (!fresh.equals(plan)) {
            take(fresh);
        }
        observation.onEach(plan.servers(), link -> Fence.takeOver(link.jdbc()));
    }

    /**
     * Renames enough tables that a proxy with the old rules meets a missing one wherever it would go wrong: one RENAME on
     * each server, all at once. It waits out the transactions that have used them.
     *
     * @throws SQLException if that takes longer than the limit; no RENAME is then still waiting, but some may be done
     */
    public void fence(Duration limit) throws SQLException {
        List<Rename> renames = plan.fence();
        observation.onEach(plan.servers(), link -> {
            Fence.requireHeld(link.jdbc());
            Fence.rename(link, renames, limit);
            Fence.requireNoneLeftBehind(link, plan);
        });
        MovingPeriods.requireRecorded(plan, observation.servers());
    }

    /** Undoes as much of {@link #fence} as was done. */
    public void unfence() throws SQLException {
        if (!requireUnrecorded().contains(State.PLANNED)) {
            return;
        }
        List<Rename> back = plan.fence().stream()
                .map(rename -> new Rename(rename.to(), rename.from()))
                .toList();
        observation.onEach(plan.servers(), link -> {
            Fence.takeOver(link.jdbc());
            Fence.rename(link, back, null);
            // Also if nothing was left to rename: whoever did that may have died before saying so.
            ShardlineSchema.advanceGeneration(link.jdbc());
            Fence.release(link.jdbc());
        });
    }

    /**
     * After the commit point, and before statements go on: gives final names, hands over foreign keys and views, and
     * records the new placements and indexes. From then on the catalog serves the new rules, and not the old.
     */
    public void record() throws SQLException {
        Map<String, State> states = states();
        Set<String> due = Maps.filterValues(states, State.PLANNED::equals).keySet();
        // No server records anything before all have done their DDL.
        boolean begun = due.size() < states.size();
        observation.onEach(due, link -> {
            Fence.takeOver(link.jdbc());
            if (!begun) {
                new Handover(plan, link).run();
            }
        });
        observation.onEach(due, link -> {
            new Handover(plan, link).record();
            Fence.release(link.jdbc());
        });
    }

    /** Drops the fenced tables, which ends the move and its way back. */
    public void dropOld() throws SQLException {
        Collection<State> states = states().values();
        if (states.contains(State.PLANNED)) {
            throw new IllegalStateException("the move of generation " + generation() + " is not recorded");
        }
        if (states.contains(State.RECORDED)) {
            drop(plan.retired());
            for (long reversal : OtherMoves.plannedReversals(plan, observation.servers())) {
                end(reversal);
            }
            end(generation());
        }
    }

    /** Connects, and takes in what another process has made of the plan. */
    private Map<String, State> states() throws SQLException {
        Map<String, State> states = new HashMap<>();
        for (Map.Entry<String, RelocationRecord> copy :
                observation.find(generation(), plan.servers()).entrySet()) {
            states.put(copy.getKey(), copy.getValue().state());
            if (copy.getValue().state() == State.PLANNED) {
                plan = copy.getValue().plan();
            }
        }
        return states;
    }

    private Collection<State> requireUnrecorded() throws SQLException {
        Collection<State> states = states().values();
        if (states.contains(State.RECORDED)) {
            throw new IllegalStateException("the move of generation " + generation() + " is recorded");
        }
        return states;
    }

    private void requirePlanned() throws SQLException {
        if (!requireUnrecorded().contains(State.PLANNED)) {
            throw new RulesException("the move of generation " + generation() + " has ended");
        }
    }

    private void end(long generation) throws SQLException {
        observation.onEach(plan.servers(), link -> {
            RelocationRecord.setState(link.jdbc(), generation, State.ENDED);
            ShardlineSchema.advanceGeneration(link.jdbc());
        });
    }

    private void drop(List<Location> tables) throws SQLException {
        observation.onEach(plan.servers(), link -> Shadows.dropWithPeriods(link, tables));
    }

    @Override
    public void close() {
        observation.close();
    }
}
