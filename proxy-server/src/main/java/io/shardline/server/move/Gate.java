package io.shardline.server.move;

import io.shardline.server.control.Reach;
import io.shardline.server.control.Steering;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What statements find at one moment. A new one stands for every change of a move's state, so identity tells that a
 * statement which met a fence is worth running again.
 *
 * @param lastSwitch the tables of the last cutover; a new object for each
 * @param hold completes when held statements may go on
 * @param sealed whether the runner may have been told that nothing is under way
 * @param doubt completes once a proxy that was frozen has looked at the servers again
 */
record Gate(
        @Nullable Steering steering,
        @Nullable Reach lastSwitch,
        @Nullable Shift shift,
        @Nullable CompletableFuture<Void> hold,
        boolean sealed,
        @Nullable CompletableFuture<Void> doubt) {
    static final Gate OPEN = new Gate(null, null, null, null, false, null);

    boolean isOpen() {
        return steering == null && doubt == null;
    }

    Gate steered(@Nullable Steering next, @Nullable Shift nextShift, @Nullable CompletableFuture<Void> nextHold) {
        return new Gate(next, lastSwitch, nextShift, nextHold, sealed && nextHold != null, doubt);
    }

    Gate switched(Reach moved) {
        return new Gate(steering, moved, null, hold, sealed, doubt);
    }

    Gate seal() {
        return new Gate(steering, lastSwitch, shift, hold, hold != null, doubt);
    }

    Gate doubting(@Nullable CompletableFuture<Void> until) {
        return new Gate(steering, lastSwitch, shift, hold, sealed, until);
    }
}
