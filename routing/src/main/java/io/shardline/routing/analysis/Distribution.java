package io.shardline.routing.analysis;

import io.shardline.config.UserLimits;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.KeySample;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.Target;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the physical tables of a statement for one execution. Immutable.
 *
 * <p>The statement runs once for each physical table of its <i>driving</i> table that can hold matching rows. Tables
 * that are joined to it by their keys <i>follow</i> it. Every other sharded table must come down to one physical table.
 * All the tables of one run must lie on one server.
 */
public final class Distribution {
    /** How the physical table is chosen for one mention of a logical table. */
    sealed interface Role {
        LogicalTable table();

        /** The driving table, or one that follows it. */
        record Driven(LogicalTable table, ShardPruner pruner, List<KeyFilter.Listed> lists) implements Role {}

        /** Any other sharded table. It must come down to one physical table. */
        record Pruned(LogicalTable table, ShardPruner pruner) implements Role {}

        /** The target of an insert whose key is constant. */
        record Placed(LogicalTable table, ToIntFunction<Execution> index) implements Role {}

        /** Unsharded or broadcast. */
        record Whole(LogicalTable table) implements Role {}
    }

    /** The runs of one execution, and their {@link ShardStatement#keySlot}. */
    public record Targets(List<Target> all, int keySlot) {}

    private static final long MAX_COPIED_BYTES = Runtime.getRuntime().maxMemory() / 3;

    private final List<Role> roles;
    private final Role.@Nullable Driven driver;
    private final Shard home;
    private final Probe probe;
    private final boolean allDriven;

    /** @param home where the statement runs if no table decides that */
    Distribution(List<Role> roles, Role.@Nullable Driven driver, Shard home, Probe probe) {
        this.roles = roles;
        this.driver = driver;
        this.home = home;
        this.probe = probe;
        this.allDriven = roles.stream()
                .allMatch(role -> role instanceof Role.Driven || role.table().isBroadcast());
    }

    /**
     * One target for each run of the statement; at least one, since even an empty result needs its metadata.
     *
     * @param holding the driving table's physical tables that may hold the rows, if a global index applies
     */
    public Targets targets(Execution execution, @Nullable BitSet holding) {
        KeySample sample = execution.session().keySample();
        if (sample != null && driver != null) {
            driver.pruner().noteKeys(driver.table(), execution, sample);
        }
        @Nullable PhysicalTable[] fixed = new PhysicalTable[roles.size()];
        if (driver != null && allDriven) {
            Key key = driver.pruner().point(execution);
            int index = key == null ? -1 : placement(driver).tableOf(key);
            if (key != null && index >= 0) {
                return new Targets(List.of(target(driver, index, fixed, Map.of())), key.slot());
            }
        }
        List<Integer> slots = new ArrayList<>();
        Shard fixedShard = fix(fixed, slots, execution);
        if (driver == null) {
            return new Targets(
                    List.of(target(fixedShard != null ? fixedShard : home, -1, fixed, Map.of())), common(slots));
        }
        ShardPruner.Reach reach = driver.pruner().reach(execution);
        slots.add(reach.slot());
        BitSet tables = reach.tables();
        if (holding != null) {
            tables.and(holding);
        }
        boolean denied = execution.session().context().user().limits().scatter() == UserLimits.Scatter.DENY;
        if (tables.cardinality() > 1 && denied && probe.needsNoRow(execution)) {
            tables.clear();
        }
        if (tables.cardinality() > 1) {
            if (holding == null && denied) {
                refuseBlindScatter(driver, tables, execution);
            }
            return new Targets(scatter(driver, tables, fixed, execution), ShardStatement.NO_KEY);
        }
        int index = tables.isEmpty()
                ? driver.table()
                        .physicalTables()
                        .indexOf(nearest(driver.table(), fixedShard != null ? fixedShard : home))
                : tables.nextSetBit(0);
        return new Targets(List.of(target(driver, index, fixed, Map.of())), common(slots));
    }

    /** Listed keys may happen to lie on all shards, and a statement must not fail by such chance. */
    private static void refuseBlindScatter(Role.Driven driving, BitSet reached, Execution execution) {
        List<PhysicalTable> all = driving.table().physicalTables();
        long shards = all.stream().map(PhysicalTable::shard).distinct().count();
        if (shards > 1
                && reached.stream()
                                .mapToObj(index -> all.get(index).shard())
                                .distinct()
                                .count()
                        == shards
                && !driving.pruner().listsKeys(execution)) {
            Names.requireScatter(execution.session().context(), driving.table());
        }
    }

    private static Placement placement(Role role) {
        return Objects.requireNonNull(role.table().placement());
    }

    /** Chooses the tables that are the same in every run, and returns the shard of the first. */
    private @Nullable Shard fix(@Nullable PhysicalTable[] fixed, List<Integer> slots, Execution execution) {
        Shard shard = null;
        for (int i = 0; i < roles.size(); i++) {
            Role role = roles.get(i);
            int index = role.table().isUnsharded() ? 0 : -1;
            if (role instanceof Role.Pruned pruned) {
                ShardPruner.Reach reach = pruned.pruner().reach(execution);
                if (reach.tables().cardinality() > 1) {
                    throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                            "it needs '" + role.table().name() + "' from several shards at once");
                }
                index = reach.tables().nextSetBit(0);
                slots.add(reach.slot());
            } else if (role instanceof Role.Placed placed) {
                index = placed.index().applyAsInt(execution);
                slots.add(ShardStatement.NO_KEY);
            }
            if (index >= 0) {
                PhysicalTable table = role.table().physicalTables().get(index);
                fixed[i] = table;
                shard = shard != null ? shard : table.shard();
            }
        }
        return shard;
    }

    private static int common(List<Integer> slots) {
        return !slots.isEmpty() && Collections.frequency(slots, slots.get(0)) == slots.size()
                ? slots.get(0)
                : ShardStatement.NO_KEY;
    }

    private List<Target> scatter(
            Role.Driven driving, BitSet tables, @Nullable PhysicalTable[] fixed, Execution execution) {
        Map<Span, Map<Integer, List<Span>>> splits = new HashMap<>();
        for (Role role : roles) {
            if (role instanceof Role.Driven driven) {
                driven.lists()
                        .forEach(list -> splits.put(list.list(), driven.pruner().split(list, execution)));
            }
        }
        requireRoom(tables.cardinality(), splits, execution);
        List<Target> targets = new ArrayList<>();
        for (int index = tables.nextSetBit(0); index >= 0; index = tables.nextSetBit(index + 1)) {
            Map<Span, List<Span>> lists = new HashMap<>();
            for (Map.Entry<Span, Map<Integer, List<Span>>> split : splits.entrySet()) {
                if (!split.getValue().isEmpty()) {
                    // A list cannot be empty. Under OR, a table may hold none of it; any one item is then as good.
                    List<Span> own = split.getValue().get(index);
                    lists.put(
                            split.getKey(),
                            own != null
                                    ? own
                                    : split.getValue()
                                            .values()
                                            .iterator()
                                            .next()
                                            .subList(0, 1));
                }
            }
            targets.add(target(driving, index, fixed, lists));
        }
        return targets;
    }

    /** Each table gets a copy of the statement, but for the lists that are dealt out. */
    private static void requireRoom(int copies, Map<Span, Map<Integer, List<Span>>> splits, Execution execution) {
        Tokens tokens = execution.tokens();
        long bytes = (long) tokens.end(tokens.count()) - tokens.start(0);
        for (Map.Entry<Span, Map<Integer, List<Span>>> split : splits.entrySet()) {
            Span list = execution.span(split.getKey());
            bytes -= split.getValue().isEmpty() ? 0 : tokens.start(list.to() - 1) - tokens.start(list.from());
        }
        if (bytes * copies > MAX_COPIED_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "its copies for " + copies + " tables would take more than " + (MAX_COPIED_BYTES >> 20) + " MB");
        }
    }

    private Target target(
            Role.Driven driving, int index, @Nullable PhysicalTable[] fixed, Map<Span, List<Span>> lists) {
        return target(driving.table().physicalTables().get(index).shard(), index, fixed, lists);
    }

    private Target target(Shard shard, int index, @Nullable PhysicalTable[] fixed, Map<Span, List<Span>> lists) {
        PhysicalTable[] tables = new PhysicalTable[roles.size()];
        for (int i = 0; i < tables.length; i++) {
            Role role = roles.get(i);
            PhysicalTable table =
                    role instanceof Role.Driven ? following(role.table().physicalTables(), index) : fixed[i];
            tables[i] = onServerOf(shard, table != null ? table : nearest(role.table(), shard));
        }
        return new Target(shard, List.of(tables), lists);
    }

    /** A table that is not split has the tables of one slice of a driving table that is. */
    private static PhysicalTable following(List<PhysicalTable> tables, int index) {
        return tables.get(index < tables.size() ? index : index % tables.size());
    }

    private PhysicalTable onServerOf(Shard shard, PhysicalTable table) {
        if (!table.shard().server().equals(shard.server())) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("the rows that it needs of '" + table.logicalName()
                    + "' are not on the server of its other tables");
        }
        return table;
    }

    /** A broadcast table's copy, or any table if none has matching rows: on the shard, else on its server, else any. */
    private static PhysicalTable nearest(LogicalTable table, Shard shard) {
        PhysicalTable best = table.physicalTables().get(0);
        for (PhysicalTable candidate : table.physicalTables()) {
            if (candidate.shard().equals(shard)) {
                return candidate;
            }
            if (candidate.shard().server().equals(shard.server())) {
                best = candidate;
            }
        }
        return best;
    }

    /** For a statement on broadcast tables only: one target for each copy of the given one. */
    public List<Target> everyCopy(LogicalTable written) {
        return written.physicalTables().stream()
                .map(copy -> target(copy.shard(), -1, new PhysicalTable[roles.size()], Map.of()))
                .toList();
    }

    /** Whether the shards could run it whatever its values, as far as its tables go. */
    public boolean isSeparable() {
        return allDriven;
    }

    /** Whether it has one target for all values but odd ones, such as a key of another type. */
    public boolean isPoint() {
        return driver == null
                ? roles.stream().allMatch(Role.Whole.class::isInstance)
                : allDriven && driver.pruner().hasPoint();
    }

    /** Whether one server has a physical table of each of its tables. */
    public boolean sharesAServer() {
        return commonShard() != null;
    }

    private @Nullable Shard commonShard() {
        return roles.stream()
                .map(Role::table)
                .filter(table -> !table.isBroadcast())
                .min(Comparator.comparingInt(table -> table.physicalTables().size()))
                .map(table -> table.physicalTables().stream().map(PhysicalTable::shard))
                .orElse(Stream.of(home))
                .filter(shard -> roles.stream()
                        .allMatch(role ->
                                nearest(role.table(), shard).shard().server().equals(shard.server())))
                .findFirst()
                .orElse(null);
    }

    /** Tables on one server, chosen without regard to any value, where a server can check the statement. */
    public Target anywhere() {
        Shard shard = Objects.requireNonNullElse(commonShard(), home);
        return new Target(
                shard,
                roles.stream()
                        .map(role -> onServerOf(shard, nearest(role.table(), shard)))
                        .toList(),
                Map.of());
    }
}
