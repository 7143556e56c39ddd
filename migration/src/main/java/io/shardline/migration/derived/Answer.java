package io.shardline.migration.derived;

/**
 * How a {@link Request} ended.
 *
 * @param rows how many differed from the SELECT
 * @param detail the cause of a failure, or else some of the keys that differed; may be empty
 */
public record Answer(boolean succeeded, long rows, String detail) {
    static Answer failed(String reason) {
        return new Answer(false, 0, reason);
    }
}
