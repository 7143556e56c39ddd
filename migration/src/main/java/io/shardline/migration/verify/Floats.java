package io.shardline.migration.verify;

final class Floats {
    private Floats() {}

    /** Whether they differ by no more than this share of the larger one. */
    static boolean close(double left, double right, double tolerance) {
        return left == right || Math.abs(left - right) <= tolerance * Math.max(Math.abs(left), Math.abs(right));
    }
}
