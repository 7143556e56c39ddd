package io.shardline.migration.verify;

import io.shardline.migration.table.UnfitDataException;
import io.shardline.migration.verify.Slices.Slice;
import io.shardline.migration.verify.report.Outcome;
import java.sql.SQLException;

/** Compares row by row: checksums, a recheck of what they suspect, and then repairs and further checks. */
final class RowCheck implements AutoCloseable {
    /** A repair can lose a race with a writer, or meet a row that a later batch removes. */
    private static final int MOST_REPAIRS = 3;

    private final Reads reads;
    private final Pairing pairing;
    private final Options options;
    private final Looks looks;
    private Checksums checksums;
    private Verdicts verdicts;

    RowCheck(Reads reads, Pairing pairing, Options options) {
        if (pairing.key().isEmpty()) {
            pairing.columns().stream()
                    .filter(ColumnPair::isJsonOfTwoSpellings)
                    .findFirst()
                    .ifPresent(column -> {
                        throw new UnfitDataException(
                                "column " + column.name() + " is MySQL's JSON on one side only, which takes a key to"
                                        + " compare; add one, or leave the column out");
                    });
        }
        this.reads = reads;
        this.pairing = pairing;
        this.options = options;
        this.looks = new Looks(reads, pairing, options);
        this.checksums = new Checksums(reads, pairing, options.algorithm());
        this.verdicts = new Verdicts(options.examples());
    }

    Verdicts scan(Parallel.Items<Slice> slices) throws SQLException, InterruptedException {
        checksums.scan(slices);
        new Recheck(pairing, looks, options, verdicts).judge(checksums);
        return verdicts;
    }

    Outcome.Counts rows() {
        return checksums.rows();
    }

    /** Reports what the scan found, and repairs it. */
    void conclude(Repair repair, Outcome.Builder outcome) throws SQLException, InterruptedException {
        outcome.found(new Diagnosis(reads, pairing, looks, verdicts).findings());
        if (!(repair instanceof Repair.None) && verdicts.anyWrong()) {
            repair(repair, outcome);
        }
        verdicts.reportBusy(outcome);
    }

    private void repair(Repair repair, Outcome.Builder outcome) throws SQLException, InterruptedException {
        for (int round = 1; ; round++) {
            Mender mender = new Mender(reads, pairing, looks, repair);
            boolean wrote = mender.mend(verdicts.wrongKeys());
            if (repair instanceof Repair.DryRun) {
                mender.reasons().forEach(outcome::note);
                return;
            }
            rescan();
            if (!verdicts.anyWrong()) {
                break;
            }
            if (!wrote || round == MOST_REPAIRS) {
                mender.reasons().forEach(outcome::note);
                if (mender.reasons().isEmpty()) {
                    outcome.note(
                            "not repaired: the target's types, its triggers or another writer change what is written");
                }
                break;
            }
        }
        outcome.remaining(new Diagnosis(reads, pairing, looks, verdicts).findings());
    }

    /** Only the slices that differed, since a repair writes no row outside them. */
    private void rescan() throws SQLException, InterruptedException {
        Checksums again = checksums.again();
        close();
        checksums = again;
        verdicts = new Verdicts(options.examples());
        new Recheck(pairing, looks, options, verdicts).judge(checksums);
    }

    @Override
    public void close() {
        checksums.close();
        verdicts.close();
    }
}
