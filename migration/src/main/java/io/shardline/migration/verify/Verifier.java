package io.shardline.migration.verify;

import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.migration.verify.report.Outcome.Check;
import io.shardline.migration.verify.report.Outcome.Counts;
import io.shardline.migration.verify.report.Words;
import io.shardline.routing.lex.SqlText;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks datasets, and repairs them. */
public final class Verifier {
    private static final int RECOUNTS = 6;

    private final Reads reads;
    private final Options options;

    public Verifier(ServerPools servers, Options options) {
        this(new Reads(servers, options.threads()), options);
    }

    private Verifier(Reads reads, Options options) {
        this.reads = reads;
        this.options = options;
    }

    /** For sides that nothing feeds. Makes a check, which may throw, before it takes any row for wrong. */
    public Verifier checking(Settle check) {
        return new Verifier(reads, options.with(new Settle.ByTime(check)));
    }

    /** The source rows that all calls have checksummed so far. */
    public long rowsScanned() {
        return reads.scanned().sum();
    }

    /** The rows that the servers' statistics give it. */
    public long estimate(Dataset dataset) throws SQLException, InterruptedException {
        return reads.estimate(dataset);
    }

    /** The largest value of a column of numbers; 0 if there is none above that. */
    public BigDecimal largest(Dataset dataset, String column) throws SQLException, InterruptedException {
        BigDecimal largest = BigDecimal.ZERO;
        String select = "IFNULL(MAX(" + SqlText.quoteName(column) + "), 0)";
        for (Part part : dataset.distinctParts()) {
            largest = largest.max(
                    reads.list(part, select, "", row -> row.getBigDecimal(1)).get(0));
        }
        return largest;
    }

    /** Throws if the server cannot evaluate this rule on the dataset's rows. */
    public void validate(Dataset dataset, String rule) throws SQLException, InterruptedException {
        reads.list(dataset.parts().get(0), "1", "WHERE " + broken(rule) + " LIMIT 0", row -> true);
    }

    /** The line break ends any comment in the rule. */
    private static String broken(String rule) {
        return "NOT (" + rule + "\n)";
    }

    /** Gives one outcome, or one for each copy of a broadcast target. In which of its parts a row lies is not checked. */
    public List<Outcome> verify(Comparison comparison, Repair repair) throws SQLException, InterruptedException {
        Dataset target = comparison.target();
        if (!(target.spread() instanceof Dataset.Spread.Copies)) {
            return List.of(compare(comparison, repair));
        }
        List<Outcome> outcomes = new ArrayList<>();
        for (Part copy : target.parts()) {
            String subject = comparison.subject() + " in " + copy;
            outcomes.add(compare(comparison.between(subject, comparison.source(), target.only(List.of(copy))), repair));
        }
        return outcomes;
    }

    /** Compares the copies of a broadcast table with the one that most agree with; among equals, with the preferred one. */
    public List<Outcome> copies(Dataset table, Part preferred, Repair repair)
            throws SQLException, InterruptedException {
        Part model = mostCommon(table, preferred);
        Dataset source = table.only(List.of(model));
        List<Outcome> outcomes = new ArrayList<>();
        for (Part copy : table.parts()) {
            if (!copy.equals(model)) {
                String subject = "the copy " + copy + ", against " + model;
                Comparison comparison = new Comparison(
                        Check.BROADCAST, subject, source, table.only(List.of(copy)), List.of(), List.of());
                outcomes.add(compare(comparison, repair));
            }
        }
        return outcomes;
    }

    private Part mostCommon(Dataset table, Part preferred) throws SQLException, InterruptedException {
        Map<Part, Checksums.Sum> sums = new LinkedHashMap<>();
        try (Checksums checksums = new Checksums(reads, new Pairing(table, table, List.of()), options.algorithm())) {
            for (Part copy : table.parts()) {
                sums.put(copy, checksums.sum(List.of(new Slices.Piece(Side.SOURCE, copy, "TRUE"))));
            }
        }
        return Collections.max(
                table.parts(),
                Comparator.<Part>comparingInt(copy -> Collections.frequency(sums.values(), sums.get(copy)))
                        .thenComparing(preferred::equals));
    }

    /** Checks that each row of a sharded table, or each entry of an index, lies in the part where the rules look for it. */
    public Outcome placement(Dataset dataset, Repair repair) throws SQLException, InterruptedException {
        Outcome.Builder outcome = new Outcome.Builder(Check.PLACEMENT, "the placement of " + dataset.name());
        if (!dataset.placing().isEmpty()) {
            new Strays(reads, options, dataset).check(repair, outcome);
        }
        return outcome.build();
    }

    private Outcome compare(Comparison comparison, Repair repair) throws SQLException, InterruptedException {
        Outcome.Builder outcome = new Outcome.Builder(comparison.check(), comparison.subject());
        Pairing pairing = new Pairing(comparison.source(), comparison.target(), comparison.ignored());
        Definitions.compare(comparison, pairing, outcome);
        Counts estimated = new Counts(estimate(comparison.source()), estimate(comparison.target()));
        outcome.estimated(estimated);
        Side guide = estimated.target() > 2 * estimated.source() ? Side.TARGET : Side.SOURCE;
        if (options.level() == Level.CHECKSUM) {
            try (RowCheck rows = new RowCheck(reads, pairing, options)) {
                rows.scan(new Slices(reads, pairing, guide, options.sample()));
                outcome.rows(rows.rows());
                rows.conclude(repair, outcome);
            }
            if (options.sample() < 1) {
                outcome.note("the count and the checksums cover only a sample of the rows");
            }
        } else {
            summarize(pairing, guide, repair, outcome);
        }
        checkRules(comparison.rules(), pairing, outcome);
        return outcome.build();
    }

    /** Figures cannot show which of their rows are on their way. So where they differ and move, checksums decide. */
    private void summarize(Pairing pairing, Side guide, Repair repair, Outcome.Builder outcome)
            throws SQLException, InterruptedException {
        Summary summary = Summary.read(reads, pairing, options);
        boolean counting = options.level() == Level.COUNT;
        if (summary.isEqual() || (counting && repair instanceof Repair.None && standsStill(pairing, summary.rows()))) {
            summary.report(outcome, true);
            return;
        }
        try (RowCheck rows = new RowCheck(reads, pairing, options)) {
            Verdicts verdicts = rows.scan(new Slices(reads, pairing, guide, 1));
            boolean lasting = counting ? verdicts.shortfall() != 0 : verdicts.anyWrong();
            if (lasting || (!counting && verdicts.anyUnsettled())) {
                rows.conclude(repair, outcome);
            }
            if (lasting && repair instanceof Repair.Apply) {
                // The rows that remain wrong are in the outcome already.
                outcome.rows(summary.rows());
                outcome.metrics(summary.metrics());
            } else {
                summary.report(outcome, lasting);
            }
        }
    }

    private boolean standsStill(Pairing pairing, Counts first) throws SQLException, InterruptedException {
        for (int recount = 0; recount < RECOUNTS; recount++) {
            Thread.sleep(options.patience().toMillis() / RECOUNTS);
            options.settle().await();
            if (!Summary.count(reads, pairing).equals(first)) {
                return false;
            }
        }
        return true;
    }

    private void checkRules(List<String> rules, Pairing pairing, Outcome.Builder outcome)
            throws SQLException, InterruptedException {
        for (String rule : rules) {
            long source = reads.count(pairing.parts(Side.SOURCE), broken(rule));
            long target = reads.count(pairing.parts(Side.TARGET), broken(rule));
            if (source + target == 0) {
                outcome.note("no row breaks the rule " + rule);
            } else {
                outcome.problem("the rule " + rule + " is broken by " + Words.count(source, "row")
                        + " of the source and " + Words.number(target) + " of the target");
            }
        }
    }
}
