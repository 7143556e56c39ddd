package io.shardline.it.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How long to measure, and on how much data. Rivals take turns, round after round, so that drift hits all alike.
 *
 * @param scale multiplies the size of every table
 */
record Pace(int rounds, int seconds, int warmupSeconds, double scale) {
    /** Puts load on something for so many seconds. */
    interface Load {
        Cost run(int seconds);
    }

    interface Figure {
        double measure();
    }

    private static final int WARMUP_STEP_SECONDS = 2;
    private static final double STEADY = 0.97;

    int rows(int usual) {
        return Math.max(1, (int) (usual * scale));
    }

    /** The median cost of each. Only the first, which is Shardline, has a compiler to warm up. */
    List<Cost> costs(Load... rivals) {
        warmUp(rivals[0]);
        return inTurns(List.of(rivals), load -> load.run(seconds)).stream()
                .map(Cost::median)
                .toList();
    }

    /** Runs a load until its cost has twice in a row not fallen, or for as long as is allowed. */
    void warmUp(Load load) {
        double lowest = Double.MAX_VALUE;
        for (int spent = 0, steady = 0; spent < warmupSeconds && steady < 2; spent += WARMUP_STEP_SECONDS) {
            double cost = load.run(WARMUP_STEP_SECONDS).cpuMicrosPerQuery();
            steady = cost < lowest * STEADY ? 0 : steady + 1;
            lowest = Math.min(lowest, cost);
        }
    }

    /** The median of each figure, after an uncounted round, and one more for the first. */
    List<Double> medians(Figure... rivals) {
        Arrays.stream(rivals).forEach(Figure::measure);
        rivals[0].measure();
        return inTurns(List.of(rivals), Figure::measure).stream()
                .map(figures -> Cost.median(figures, Double::doubleValue))
                .toList();
    }

    private <R, T> List<List<T>> inTurns(List<R> rivals, Function<R, T> measure) {
        List<List<T>> results =
                Stream.<List<T>>generate(ArrayList::new).limit(rivals.size()).toList();
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < rivals.size(); i++) {
                results.get(i).add(measure.apply(rivals.get(i)));
            }
        }
        return results;
    }

    static double secondsOf(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }
}
