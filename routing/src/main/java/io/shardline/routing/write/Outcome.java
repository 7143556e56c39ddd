package io.shardline.routing.write;

import io.shardline.routing.plan.Route;

/** Takes what came of a batch, and gives the step that follows it. */
interface Outcome {
    Route after(long matched, long changed);
}
