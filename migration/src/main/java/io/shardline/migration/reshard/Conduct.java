package io.shardline.migration.reshard;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one command runs a move.
 *
 * @param offline whether writes are stopped instead of streamed; it counts only when the move begins
 * @param shiftTime how long each share of the reads is tried before the next
 * @param maxPause how long a cutover may hold statements before it undoes itself; null for the default
 * @param cutoverTimeout how long to go on trying a cutover that undoes itself
 */
public record Conduct(
        boolean offline,
        Limits limits,
        Duration shiftTime,
        @Nullable Duration maxPause,
        Duration cutoverTimeout) {}
