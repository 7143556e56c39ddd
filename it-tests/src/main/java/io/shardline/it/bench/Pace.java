package io.shardline.it.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * How long to measure, and on how much data. Rivals take turns, round after round, so that drift hits all alike.
 *
 * @param scale multiplies the size of every table
 */
record Pace(int rounds, int seconds, int warmupSeconds, double scale) {
    /** Puts load on something for so many seconds. */
    interface Load extends IntFunction<Cost> {}

    int rows(int usual) {
        return Math.max(1, (int) (usual * scale));
    }

    /** The median cost of each. Only the first, which is Shardline, has a compiler to warm up. */
    List<Cost> costs(Load... rivals) {
        if (warmupSeconds > 0) {
            rivals[0].apply(warmupSeconds);
        }
        return inTurns(List.of(rivals), load -> load.apply(seconds)).stream()
                .map(Cost::median)
                .toList();
    }

    /** The median of each figure, after one uncounted round. */
    List<Double> medians(DoubleSupplier... rivals) {
        Arrays.stream(rivals).forEach(DoubleSupplier::getAsDouble);
        return inTurns(List.of(rivals), DoubleSupplier::getAsDouble).stream()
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
