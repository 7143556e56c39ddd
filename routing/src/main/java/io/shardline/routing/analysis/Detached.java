package io.shardline.routing.analysis;

import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.schema.Shard;
import java.util.List;

/**
 * A query that is to run apart from its tables.
 *
 * @param edits all but those that replace its tables
 * @param needsSchema whether it calls stored functions, which lie in the schema of {@code home}
 */
public record Detached(Edits edits, Shard home, boolean needsSchema) {
    public Detached with(List<Edit> more) {
        return new Detached(edits.with(more), home, needsSchema);
    }
}
