package io.shardline.migration.verify;

import com.google.common.collect.Lists;
import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import io.shardline.migration.verify.Looks.Seen;
import io.shardline.migration.verify.report.Difference;
import io.shardline.migration.verify.report.Difference.Kind;
import io.shardline.migration.verify.report.Findings;
import io.shardline.migration.verify.report.Outcome;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the rows that lie in another table than the rules say, and moves them. No write in progress looks like one. */
final class Strays {
    private final Reads reads;
    private final Options options;
    private final Dataset dataset;
    private final Columns shown;
    private final Function<Row, List<Part>> homes;
    private final Set<String> reasons = new LinkedHashSet<>();

    Strays(Reads reads, Options options, Dataset dataset) {
        this.reads = reads;
        this.options = options;
        this.dataset = dataset;
        List<String> names = new ArrayList<>(dataset.key().map(Columns::names).orElse(List.of()));
        names.addAll(dataset.placing());
        this.shown = Columns.of(dataset.schema(), names);
        this.homes = dataset.locator(shown);
    }

    void check(Repair repair, Outcome.Builder outcome) throws SQLException, InterruptedException {
        Map<Part, Findings> found = find(dataset.parts());
        outcome.found(together(found));
        List<Part> holding = dataset.parts().stream().filter(found::containsKey).toList();
        if (repair instanceof Repair.None || holding.isEmpty()) {
            return;
        }
        for (Part part : holding) {
            move(part, repair);
        }
        reasons.forEach(outcome::note);
        if (repair instanceof Repair.Apply) {
            outcome.remaining(together(find(holding)));
        }
    }

    /** Only the parts that hold strays. */
    private Map<Part, Findings> find(List<Part> parts) throws SQLException, InterruptedException {
        Map<Part, Findings> found = new ConcurrentHashMap<>();
        Parallel.each(parts, reads.width(), part -> {
            for (String range : Ranges.covering(reads, dataset, part)) {
                Findings more = Reads.retrying(() -> find(part, range));
                if (more.wrong() > 0) {
                    found.merge(part, more, this::together);
                }
            }
        });
        return found;
    }

    private Findings find(Part part, String range) throws SQLException, InterruptedException {
        List<Difference> examples = new ArrayList<>();
        long[] strays = {0};
        reads.each(part, shown.selectList(), "WHERE " + range, result -> {
            Row row = shown.read(result);
            List<Part> home = homes.apply(row);
            if (!home.contains(part) && strays[0]++ < options.examples()) {
                String cause = "lies in " + part
                        + (home.isEmpty() ? ", and the rules have no place for it" : ", belongs in " + home.get(0));
                examples.add(new Difference(Kind.MISPLACED, shown.show(row), List.of(), cause));
            }
        });
        return new Findings(Map.of(Kind.MISPLACED, strays[0]), examples);
    }

    private Findings together(Map<Part, Findings> found) {
        return dataset.parts().stream()
                .map(part -> found.getOrDefault(part, Findings.NONE))
                .reduce(Findings.NONE, this::together);
    }

    private Findings together(Findings first, Findings second) {
        return new Findings(
                Map.of(Kind.MISPLACED, first.wrong() + second.wrong()),
                Stream.concat(first.examples().stream(), second.examples().stream())
                        .limit(options.examples())
                        .toList());
    }

    /** @param home an index into the parts */
    private record Stray(int home, RowKey key) implements Spool.Item {
        static Stray read(DataInput in) throws IOException {
            return new Stray(in.readInt(), RowKey.read(in));
        }

        @Override
        public void write(DataOutput out) throws IOException {
            out.writeInt(home);
            key.write(out);
        }

        @Override
        public int weight() {
            return 24 + key.weight();
        }
    }

    private void move(Part part, Repair repair) throws SQLException, InterruptedException {
        Pairing own = pairing(part, part);
        int width = shown.list().size();
        try (Spool<Stray> strays =
                new Spool<>(Stray::read, Comparator.comparingInt(Stray::home).thenComparing(Stray::key))) {
            for (String range : Ranges.covering(reads, dataset, part)) {
                reads.each(part, shown.selectList() + ", " + own.keyList(Side.SOURCE), "WHERE " + range, result -> {
                    for (Part home : homes.apply(shown.read(result))) {
                        if (!home.equals(part)) {
                            strays.add(new Stray(dataset.parts().indexOf(home), own.readKey(result, width)));
                        }
                    }
                });
            }
            Spool.Cursor<Stray> sorted = strays.sorted();
            while (sorted.hasNext()) {
                int home = sorted.peek().home();
                Set<RowKey> keys = new LinkedHashSet<>();
                while (sorted.hasNext()
                        && sorted.peek().home() == home
                        && (keys.size() < own.batch()
                                || keys.contains(sorted.peek().key()))) {
                    keys.add(sorted.next().key());
                }
                move(List.copyOf(keys), part, dataset.parts().get(home), repair);
            }
        }
    }

    private Pairing pairing(Part from, Part to) {
        return new Pairing(
                Dataset.of(dataset.name(), dataset.schema(), List.of(from)),
                Dataset.of(dataset.name(), dataset.schema(), List.of(to)),
                List.of());
    }

    /** A stray is deleted only once its home has the same row, so a failure between the two loses nothing. */
    private void move(List<RowKey> keys, Part from, Part home, Repair repair)
            throws SQLException, InterruptedException {
        Pairing pairing = pairing(from, home);
        Looks looks = new Looks(reads, pairing, options.exact());
        List<Seen> before = looks.at(Side.TARGET, keys);
        Mender mender = new Mender(reads, pairing, looks, repair);
        mender.insert(keys.iterator());
        List<Seen> stray = looks.at(Side.SOURCE, keys);
        List<Seen> arrived = looks.at(Side.TARGET, keys);
        List<Integer> safe = IntStream.range(0, keys.size())
                // Without a key, an equal row that was there before may be a row in its own right.
                .filter(at -> !pairing.key().isEmpty() || before.get(at).copies() == 0)
                .filter(at -> looks.agree(stray.get(at), arrived.get(at))
                        || (repair instanceof Repair.DryRun && arrived.get(at).copies() == 0))
                .boxed()
                .toList();
        if (!safe.isEmpty()) {
            String unchanged = pairing.key().isEmpty()
                    ? ""
                    : " AND " + pairing.digest(Side.SOURCE, Algorithm.SHA256) + " IN ("
                            + Pairing.list(
                                    safe,
                                    at -> Long.toUnsignedString(stray.get(at).digest())) + ")";
            Script script = new Script();
            script.add(
                    from,
                    List.of("DELETE FROM " + from.sql() + " WHERE "
                            + pairing.among(Side.SOURCE, Lists.transform(safe, keys::get)) + unchanged));
            script.run(reads.servers(), repair);
        }
        if (reasons.size() < Mender.MOST_REASONS) {
            reasons.addAll(mender.reasons());
        }
        if (safe.size() < keys.size() && mender.reasons().isEmpty()) {
            reasons.add(
                    "not repaired: where a stray row belongs, there is another with its key; delete the one that is wrong");
        }
    }
}
