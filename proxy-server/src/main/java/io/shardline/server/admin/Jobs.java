package io.shardline.server.admin;

import static io.shardline.server.admin.Column.seconds;
import static io.shardline.server.admin.Column.text;
import static io.shardline.server.admin.Column.utc;
import static io.shardline.server.admin.Column.whole;

import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MovingTable;
import io.shardline.catalog.move.Phase;
import io.shardline.catalog.move.Progress;
import io.shardline.catalog.move.Wish;
import io.shardline.routing.schema.LogicalDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The long work on the cluster: the latest resharding, and schema changes that have reached only some shards. */
final class Jobs {
    /** A runner reports about once a second. */
    private static final Duration RUNNER_SILENCE = Duration.ofSeconds(30);

    private record Job(
            String kind,
            String tables,
            String state,
            @Nullable Phase phase,
            @Nullable Progress progress,
            @Nullable Instant started,
            @Nullable String detail) {}

    static final View<Job> VIEW = View.of(
            "JOBS",
            "The latest resharding, and schema changes that have reached only some shards",
            sources -> Stream.concat(
                            sources.move().get().map(Jobs::of).stream(),
                            sources.topology().get().databases().stream().flatMap(Jobs::schemaChanges))
                    .toList(),
            List.of(
                    text("Job", Job::kind),
                    text("Tables", Job::tables),
                    text("State", Job::state),
                    text("Phase", Job::phase),
                    whole("Rows", ofProgress(Progress::rows)),
                    whole("Total_rows", ofProgress(Progress::totalRows)),
                    whole("Rows_per_second", ofProgress(Progress::rowsPerSecond)),
                    seconds("Lag_seconds", ofProgress(Progress::lag)),
                    seconds("Seconds_left", ofProgress(Progress::timeLeft)),
                    utc("Started_utc", Job::started),
                    text("Detail", Job::detail)));

    private Jobs() {}

    private static <V> Column.Reader<Job, V> ofProgress(Column.Reader<Progress, ? extends V> figure) {
        return job -> job.progress() == null ? null : figure.of(job.progress());
    }

    private static Job of(Move move) {
        return new Job(
                move.plan().rollback() ? "reshard rollback" : "reshard",
                move.plan().tables().stream().map(MovingTable::toString).collect(Collectors.joining(", ")),
                state(move),
                move.phase(),
                move.progress(),
                move.started(),
                move.failure());
    }

    private static String state(Move move) {
        if (move.failure() != null) {
            return "failed";
        } else if (move.phase().isAtRest()) {
            return "done";
        } else if (move.wish() != Wish.RUN) {
            return move.wish() == Wish.PAUSE ? "paused" : "cancelling";
        }
        return move.sinceReport().compareTo(RUNNER_SILENCE) > 0 ? "no runner" : "running";
    }

    private static Stream<Job> schemaChanges(LogicalDatabase database) {
        return database.drift().values().stream()
                .filter(drift -> drift.running() || drift.unfinished() != null)
                .map(drift -> new Job(
                        "schema change",
                        database.name() + "." + drift.table(),
                        drift.running() ? "running" : "failed",
                        null,
                        null,
                        null,
                        drift.running() ? null : "SHOW SCHEMA DRIFT has the statement to repeat"));
    }
}
