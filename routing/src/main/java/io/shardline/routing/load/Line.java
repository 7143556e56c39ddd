package io.shardline.routing.load;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a file.
 *
 * @param fields without enclosures and escapes; fewer than were asked for if the line is short
 * @param overlong whether the line had more than was asked for
 */
record Line(List<byte @Nullable []> fields, boolean overlong) {
    /** Null also for a field that the line lacks. */
    byte @Nullable [] field(int index) {
        return index < fields.size() ? fields.get(index) : null;
    }
}
