package io.shardline.migration.derived;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.shardline.config.Schedule;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tracks no changes: a build under a full refresh stays as it was computed, until the next replaces it. */
final class Snapshots implements Tracker {
    private final Work work;
    private final Schedule schedule;
    private Instant begun = Instant.now();
    private @Nullable Instant asOf;

    Snapshots(Work work, Schedule schedule) {
        this.work = work;
        this.schedule = schedule;
    }

    @Override
    public void begin(String place) throws SQLException {
        if (place.isEmpty()) {
            asOf = work.sourcesAsOf();
        } else {
            List<Instant> times = Splitter.on(',')
                    .omitEmptyStrings()
                    .splitToStream(place)
                    .map(Instant::parse)
                    .toList();
            begun = times.get(0);
            asOf = Iterables.get(times, 1, null);
        }
    }

    @Override
    public void round(Duration wait) throws InterruptedException {
        Thread.sleep(wait.toMillis());
    }

    @Override
    public void catchUp() {}

    @Override
    public boolean hasKeptUp() {
        return true;
    }

    @Override
    public Instant nextRun() {
        return schedule.after(begun);
    }

    @Override
    public String place() {
        return begun + "," + Objects.toString(asOf, "");
    }

    @Override
    public @Nullable Instant asOf() {
        return asOf;
    }

    @Override
    public void close() {}
}
