package io.shardline.server.execute;

import java.util.concurrent.CompletableFuture;

/** Runs a read's pieces, which have their connections, and brings the rows to the client. */
interface Delivery {
    long NO_RESULT = -1;

    CompletableFuture<Void> run(Leg.Pace pace);

    /** How many rows the client has been given; {@link #NO_RESULT} if not even columns. */
    long rows();
}
