package io.shardline.server.move;

import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.Progress;
import io.shardline.catalog.move.Wish;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** The move's record and this proxy's counts, at each scrape. Gauges have a sample only until the move is over. */
final class MoveMetrics extends Collector {
    private static final String PREFIX = "shardline_move_";

    private final Supplier<Optional<Move>> latest;
    private final LongAdder onNew = new LongAdder();
    private final LongAdder onOld = new LongAdder();
    private final LongAdder held = new LongAdder();

    MoveMetrics(Supplier<Optional<Move>> latest) {
        this.latest = latest;
    }

    void read(boolean onNewLayout) {
        (onNewLayout ? onNew : onOld).increment();
    }

    void held() {
        held.increment();
    }

    @Override
    public List<MetricFamilySamples> collect() {
        Optional<Move> move = latest.get().filter(found -> !found.phase().isOver());
        Optional<Move> active = move.filter(found -> !found.phase().isAtRest());
        Optional<Progress> progress = active.map(Move::progress);
        GaugeMetricFamily phase =
                new GaugeMetricFamily(PREFIX + "phase", "1 for the phase that the resharding is in.", List.of("phase"));
        move.ifPresent(found -> phase.addMetric(List.of(found.phase().toString()), 1));
        CounterMetricFamily reads = new CounterMetricFamily(
                PREFIX + "reads_total",
                "Reads picked for the new layout, by the layout that answered.",
                List.of("layout"));
        reads.addMetric(List.of("new"), onNew.doubleValue());
        reads.addMetric(List.of("old"), onOld.doubleValue());
        return List.of(
                phase,
                gauge("rows", "Rows copied.", progress.map(Progress::rows)),
                gauge("rows_estimate", "About how many rows there are to copy.", progress.map(Progress::totalRows)),
                gauge("rows_per_second", "The rate of the copy.", progress.map(Progress::rowsPerSecond)),
                gauge("lag_seconds", "How far the change stream is behind.", seconds(progress.map(Progress::lag))),
                gauge(
                        "time_left_seconds",
                        "About how long the copy will take.",
                        seconds(progress.map(Progress::timeLeft))),
                gauge(
                        "read_percent",
                        "The share of reads that are picked for the new layout.",
                        active.map(found -> found.state().readPercent())),
                gauge("failed", "1 if the runner has given up.", move.map(found -> found.failure() == null ? 0 : 1)),
                gauge("paused", "1 if it is paused.", active.map(found -> found.wish() == Wish.PAUSE ? 1 : 0)),
                gauge(
                        "report_age_seconds",
                        "The time since the runner last reported.",
                        seconds(active.map(Move::sinceReport))),
                reads,
                new CounterMetricFamily(
                        PREFIX + "held_statements_total", "Statements that waited for a cutover.", held.doubleValue()));
    }

    private static Optional<Double> seconds(Optional<Duration> duration) {
        return duration.map(value -> value.toMillis() / MILLISECONDS_PER_SECOND);
    }

    private static GaugeMetricFamily gauge(String name, String help, Optional<? extends Number> value) {
        GaugeMetricFamily family = new GaugeMetricFamily(PREFIX + name, help, List.of());
        value.ifPresent(number -> family.addMetric(List.of(), number.doubleValue()));
        return family;
    }
}
