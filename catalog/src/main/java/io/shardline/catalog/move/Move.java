package io.shardline.catalog.move;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a move's record.
 *
 * @param runner who last worked on it; empty before anyone has
 * @param runnerState whatever the runner needs to resume
 * @param failure why the runner gave up, until one takes the move up again
 * @param sinceReport how long ago the progress was written, which tells a runner that works from one that is gone
 */
public record Move(
        MovePlan plan,
        MoveState state,
        Wish wish,
        Progress progress,
        String runner,
        String runnerState,
        @Nullable String failure,
        Instant started,
        Duration sinceReport) {
    public Phase phase() {
        return state.phase();
    }

    public Move withState(MoveState newer) {
        return new Move(plan, newer, wish, progress, runner, runnerState, failure, started, sinceReport);
    }
}
