package io.shardline.migration.reshard;

import com.google.common.collect.Lists;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.verify.Comparison;
import io.shardline.migration.verify.Options;
import io.shardline.migration.verify.Repair;
import io.shardline.migration.verify.Settle;
import io.shardline.migration.verify.Verifier;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.migration.verify.report.Words;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Proves that the shadows hold the rows of the tables in service, each in its place, and repairs those that differ. */
final class Verification {
    private final Console console;
    private final Verifier verifier;
    private final List<Comparison> comparisons;

    Verification(Runner.Post post, List<Feed> feeds, Settle catchUp) {
        this.console = post.console();
        this.verifier = new Verifier(post.servers(), Options.checksums(catchUp));
        this.comparisons = feeds.stream()
                .flatMap(feed -> feed.targets().stream().map(target -> Comparison.of(feed.source(), target)))
                .toList();
    }

    /** Throws {@link ReshardException} if a difference remains. */
    void run(Oversight oversight) throws SQLException, InterruptedException {
        oversight.awaitUnpaused();
        List<Dataset> disordered = placeRows(oversight);
        console.say("Verifying the rows by checksums");
        long started = System.nanoTime();
        long scannedBefore = verifier.rowsScanned();
        long estimate = 0;
        for (Comparison comparison : comparisons) {
            estimate += verifier.estimate(comparison.source())
                    * comparison.target().parts().size()
                    / comparison.target().distinctParts().size();
        }
        long total = estimate;
        Supplier<Oversight.Figures> figures =
                () -> Oversight.Figures.since(started, verifier.rowsScanned() - scannedBefore, total);
        long rows = 0;
        long repaired = 0;
        for (Comparison comparison : comparisons) {
            List<Outcome> outcomes = oversight.awaitPausably(() -> verifier.verify(comparison, Repair.APPLY), figures);
            for (Outcome outcome : outcomes) {
                if (outcome.status() == Outcome.Status.REPAIRED) {
                    console.say(outcome.describe());
                    repaired += outcome.found().wrong();
                }
            }
            requireClean(outcomes);
            rows += outcomes.stream()
                    .map(Outcome::rows)
                    .filter(Objects::nonNull)
                    .mapToLong(Outcome.Counts::source)
                    .sum();
        }
        for (Dataset target : disordered) {
            requireClean(List.of(oversight.await(() -> verifier.placement(target, Repair.NONE))));
        }
        console.say("Verified " + Console.tally(rows, "row", started) + ": "
                + (repaired == 0 ? "no difference" : Words.count(repaired, "difference") + " found and repaired"));
    }

    /**
     * Comes before the checksums, which mend a row that changed while it was being moved, and remove one that cannot be.
     * Gives the shadows that had any row out of place.
     */
    private List<Dataset> placeRows(Oversight oversight) throws SQLException, InterruptedException {
        console.say("Checking that each row lies in its shadow table");
        List<Dataset> disordered = new ArrayList<>();
        for (Dataset target : Lists.transform(comparisons, Comparison::target)) {
            Outcome outcome = oversight.awaitPausably(
                    () -> verifier.placement(target, Repair.APPLY), () -> new Oversight.Figures(0, 0, 0, null));
            if (outcome.status() != Outcome.Status.EQUAL) {
                console.say(outcome.describe());
                disordered.add(target);
            }
        }
        return disordered;
    }

    private static void requireClean(List<Outcome> outcomes) {
        String report = outcomes.stream()
                .filter(outcome -> !outcome.isClean())
                .map(Outcome::describe)
                .collect(Collectors.joining());
        if (!report.isEmpty()) {
            throw new ReshardException(
                    "the new layout could not be proved equal to the old, nor be repaired:\n" + report.stripTrailing());
        }
    }
}
