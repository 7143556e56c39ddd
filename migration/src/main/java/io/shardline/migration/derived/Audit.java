package io.shardline.migration.derived;

import com.google.common.collect.Streams;
import io.shardline.migration.derived.Differences.Stray;
import io.shardline.migration.verify.Settle;
import io.shardline.routing.derived.Part;
import io.shardline.routing.derived.Units;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One comparison of a build with its SELECT, part by part, which counts the rows that differ and may put them right. */
final class Audit {
    /** A value that flips to and fro can look wrong more than once. */
    private static final int RECHECKS = 4;

    private static final int EXAMPLES = 5;

    private final Plan plan;
    private final Differences differences;
    private final @Nullable Rewriter repairs;
    private final @Nullable Settle settle;
    private final List<String> examples = new ArrayList<>();

    /** Of the unit that was seen last, which may go on in the next page. */
    private @Nullable Literals unit;

    private long missing;
    private long extra;
    private long earlier;

    /**
     * @param repairs null to change nothing
     * @param settle applies the changes that are on their way, so that they do not count; null to count them too
     */
    Audit(Plan plan, Clients clients, @Nullable Rewriter repairs, @Nullable Settle settle) {
        this.plan = plan;
        this.differences = new Differences(plan, clients);
        this.repairs = repairs;
        this.settle = settle;
    }

    void check(Part part) throws SQLException, InterruptedException {
        Units units = plan.definition().units();
        long before = rows();
        differences.find(part, suspects -> {
            List<Stray> wrong = units == null ? suspects : lasting(units, suspects);
            wrong.forEach(this::count);
            if (repairs != null && units != null) {
                repairs.add(unitsOf(suspects));
            }
        });
        endUnit();
        if (repairs != null && units == null && rows() > before) {
            repairs.replace(part);
        } else if (repairs != null) {
            repairs.flush();
        }
    }

    private List<Stray> lasting(Units units, List<Stray> suspects) throws SQLException, InterruptedException {
        Differences minding = differences.minding();
        List<Stray> left = minding == null ? suspects : again(minding, units, suspects, stray -> true);
        for (int look = 0; look < RECHECKS && settle != null && !left.isEmpty(); look++) {
            settle.await();
            Set<Long> former = left.stream().map(Stray::signature).collect(Collectors.toSet());
            left = again(
                    Objects.requireNonNullElse(minding, differences),
                    units,
                    left,
                    stray -> former.contains(stray.signature()));
        }
        return left;
    }

    private static List<Stray> again(Differences comparison, Units units, List<Stray> suspects, Predicate<Stray> kept)
            throws SQLException, InterruptedException {
        List<Stray> found = new ArrayList<>();
        comparison.list(
                units.of(unitsOf(suspects)),
                strays -> strays.stream().filter(kept).forEach(found::add));
        found.sort(Comparator.comparing(Stray::unit, Literals.ORDER));
        return found;
    }

    private static List<List<String>> unitsOf(List<Stray> strays) {
        return strays.stream().map(stray -> stray.unit().values()).distinct().toList();
    }

    private void count(Stray stray) {
        if (!stray.unit().equals(unit)) {
            endUnit();
            unit = stray.unit();
            Units units = plan.definition().units();
            if (units != null && !units.columns().isEmpty() && examples.size() < EXAMPLES) {
                examples.add(Streams.zip(
                                units.columns().stream(), unit.values().stream(), (name, value) -> name + " = " + value)
                        .collect(Collectors.joining(" AND ")));
            }
        }
        missing += Math.max(0, -stray.excess());
        extra += Math.max(0, stray.excess());
    }

    private void endUnit() {
        earlier = rows();
        missing = 0;
        extra = 0;
        unit = null;
    }

    /** A row with a wrong value is both missing and extra, and counts once. */
    long rows() {
        return earlier + Math.max(missing, extra);
    }

    Answer answer() {
        return new Answer(true, rows(), String.join("; ", examples));
    }
}
