package io.shardline.routing.merge;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of all inputs, as they arrive. */
final class ConcatenatedRows implements RowSource {
    /** The first {@link #open} of these have not ended. */
    private final RowSource[] inputs;

    private int open;
    private int current;

    ConcatenatedRows(List<RowSource> inputs) {
        this.inputs = inputs.toArray(RowSource[]::new);
        this.open = this.inputs.length;
    }

    @Override
    public byte @Nullable [] poll() {
        int idle = 0;
        while (idle < open) {
            current = current < open ? current : 0;
            byte[] row = inputs[current].poll();
            if (row != null) {
                return row;
            }
            if (inputs[current].ended()) {
                inputs[current] = inputs[--open];
                idle = 0;
            } else {
                current++;
                idle++;
            }
        }
        return null;
    }

    @Override
    public boolean ended() {
        return open == 0;
    }
}
