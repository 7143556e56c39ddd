package io.shardline.catalog;

import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.List;

/**
 * What a {@link Relocation} does to one logical table. Its statements are held for the cutover even if there is nothing
 * to copy, since its physical tables or its foreign keys are then renamed.
 *
 * @param shadowed the table under the new rules, by the names that its physical tables have until the cutover
 * @param holders the tables that hold each of its rows once until the cutover: one copy of a broadcast table
 * @param sources those of the holders whose rows are copied. Each row goes to a target, or to all if they are broadcast.
 * @param targets the shadow tables, which are among the physical tables of {@code shadowed}
 * @param indexes those of {@code shadowed} whose entry tables are shadows, to be filled from all the holders
 */
public record TableMove(
        LogicalTable shadowed,
        List<PhysicalTable> holders,
        List<PhysicalTable> sources,
        List<PhysicalTable> targets,
        List<GlobalIndex> indexes) {
    public String database() {
        return shadowed.database();
    }

    public String table() {
        return shadowed.name();
    }

    @Override
    public String toString() {
        return shadowed.toString();
    }
}
