package io.shardline.routing.merge;

import org.jspecify.annotations.Nullable;

/** Rows that arrive over time, as text-protocol payloads. Neither method blocks. */
public interface RowSource {
    /** The next row, which the caller may keep; null if none is ready or the source has ended. */
    byte @Nullable [] poll();

    /** Whether every row has been polled and no more will come. Conclusive after {@link #poll} has returned null. */
    boolean ended();
}
