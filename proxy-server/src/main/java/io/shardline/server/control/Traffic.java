package io.shardline.server.control;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The clients' statements, as a move needs to direct them. Called by one thread at a time. */
public interface Traffic {
    /**
     * What clients have had under way for some time.
     *
     * @param obstacle describes work that a cutover would have to wait for
     * @param threads the connections of all their transactions, as the move's record names them
     */
    record Census(Optional<String> obstacle, Set<String> threads) {}

    /** Null while no move concerns the statements. */
    void steer(@Nullable Steering steering);

    /** Comes before the snapshot of the new rules. Snapshots of transactions that are open now may lack these tables' rows. */
    void switching(Reach moved);

    Census census(Duration olderThan);

    /** Whether all has ended that was under way when statements were held, or writes were stopped. */
    boolean isDrained();
}
