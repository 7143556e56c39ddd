package io.shardline.server.control;

import io.shardline.catalog.move.Attendance;
import io.shardline.catalog.move.Move;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a move asks of statements.
 *
 * @param holding whether those within reach must wait
 * @param shadows null unless reads are to be shifted
 */
public record Steering(
        Move move, Reach reach, boolean holding, @Nullable Shadows shadows) {
    /**
     * The new layout, before the cutover.
     *
     * @param tables the physical tables that the change stream fills
     * @param proxy this proxy's name in the attendance
     */
    public record Shadows(Topology topology, Set<PhysicalTable> tables, Attendance attendance, String proxy) {}
}
