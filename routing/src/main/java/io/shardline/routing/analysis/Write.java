package io.shardline.routing.analysis;

import io.shardline.protocol.SqlException;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a plan keeps of the analysis of a write.
 *
 * @param copied the broadcast table to whose every copy the statement goes
 * @param scatterRefusal why it cannot run on more than one target
 * @param checks refuse an execution whose values would misplace a row
 */
public record Write(
        Dispatch dispatch,
        @Nullable LogicalTable copied,
        @Nullable SqlException scatterRefusal,
        List<Consumer<Execution>> checks,
        boolean pinsServer,
        boolean serverIds) {}
