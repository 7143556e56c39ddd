package io.shardline.routing.derived;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.util.function.Predicate;

/** The derived tables that have been built from a table, which refuse the changes to it that would break them. */
public final class Dependants {
    private final Topology topology;
    private final LogicalTable source;
    private final Dialect dialect;

    public Dependants(Topology topology, LogicalTable source, Dialect dialect) {
        this.topology = topology;
        this.source = source;
        this.dialect = dialect;
    }

    /** For a table that is to be dropped or renamed. */
    public void requireNone() {
        refuse(definition -> true, "reads it");
    }

    public void requireNoneNeeds(String column) {
        refuse(
                definition -> definition.needs(source).stream().anyMatch(column::equalsIgnoreCase),
                "reads its column '" + column + "'");
    }

    /** For a change that only a full refresh can stand. */
    public void requireNoneFollows(String consequence) {
        refuse(definition -> definition.units() != null, "follows its changes, so it " + consequence);
    }

    private void refuse(Predicate<Definition> breaks, String reason) {
        for (DerivedTable table : topology.derivedTables()) {
            if (!table.builds().isEmpty()
                    && Reading.of(topology, table, dialect) instanceof Definition definition
                    && definition.sources().contains(source)
                    && breaks.test(definition)) {
                throw ErrorCode.UNSAFE_DDL.exception(
                        source.name(),
                        "the derived table '" + table.name() + "' " + reason + "; change that one's rule first");
            }
        }
    }
}
