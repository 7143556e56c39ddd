package io.shardline.migration.reshard;

import com.google.common.base.Strings;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MovingTable;
import io.shardline.catalog.move.Wish;
import io.shardline.migration.copy.Throttle;
import io.shardline.migration.verify.report.Words;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A move in words. */
final class Status {
    private Status() {}

    static String describe(Situation situation, Console console) {
        Situation.Open open = situation.open();
        if (open == null) {
            return "No reshard is under way." + (situation.rolledBack() ? " The last one was rolled back." : "");
        }
        Move move = open.move();
        Notes notes = Notes.of(move);
        Map<String, String> lines = new LinkedHashMap<>();
        lines.put(
                open.isRollback() ? "Rollback" : "Reshard",
                "generation " + move.plan().generation() + ", begun "
                        + move.started().truncatedTo(ChronoUnit.SECONDS));
        lines.put(
                "Tables",
                move.plan().tables().stream().map(MovingTable::toString).collect(Collectors.joining(", ")));
        lines.put("Phase", move.phase() + remark(open, notes));
        if (!open.isCommitted()) {
            lines.put(
                    "Progress",
                    Console.describe(move.progress())
                            + (open.busy() ? "" : " (" + Console.time(move.sinceReport()) + " ago)"));
            lines.put("Throttle", describe(notes.throttle()));
            lines.put("Reads", (open.busy() ? move.state().readPercent() : 0) + "% on the new layout");
        }
        if (move.state().writesStopped() && !open.isCommitted()) {
            lines.put("Writes", "refused on these tables");
        }
        lines.put("Runner", open.busy() ? "process " + move.runner() : "none");
        if (move.failure() != null) {
            lines.put("Failure", move.failure());
        }
        next(open, notes).ifPresent(command -> lines.put("Next", console.command(command)));
        return lines.entrySet().stream()
                .map(line -> Strings.padEnd(line.getKey() + ":", 10, ' ') + line.getValue())
                .collect(Collectors.joining("\n"));
    }

    private static String remark(Situation.Open open, Notes notes) {
        if (open.isCommitted()) {
            return notes.finishing()
                    ? ", dropping the old tables"
                    : ": the new rules are live, and the old tables are kept";
        }
        return switch (open.move().wish()) {
            case PAUSE -> ", paused";
            case CANCEL -> ", being cancelled";
            case RUN -> notes.heldShare() == null ? "" : ", to stay at " + notes.heldShare() + "% of the reads";
        };
    }

    private static Optional<String> next(Situation.Open open, Notes notes) {
        Move move = open.move();
        if (open.isCommitted() && move.state().published()) {
            return open.busy() ? Optional.empty() : Optional.of("finish");
        }
        if (open.isBeingCancelled()) {
            return Optional.of("cancel");
        }
        if (open.busy() && move.wish() == Wish.RUN) {
            return notes.heldShare() == null ? Optional.empty() : Optional.of("cutover");
        }
        return Optional.of("resume");
    }

    static String describe(Throttle throttle) {
        return (throttle.rowsPerSecond() == 0 ? "any rate" : Words.number(throttle.rowsPerSecond()) + " rows/s") + ", "
                + Words.count(throttle.threads(), "thread") + ", replicas at most "
                + Console.time(throttle.maxReplicaLag()) + " behind";
    }
}
