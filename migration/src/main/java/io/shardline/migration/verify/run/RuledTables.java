package io.shardline.migration.verify.run;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.LiveCatalog;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.verify.Comparison;
import io.shardline.migration.verify.Repair;
import io.shardline.migration.verify.Verifier;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.migration.verify.report.Outcome.Check;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import java.sql.SQLException;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A logical database, read shard by shard. */
final class RuledTables implements Tables {
    private final LogicalDatabase database;
    private final String suffix;
    private final ServerPools servers;

    /** @param suffix ends the name of each of its servers in the pools */
    RuledTables(LogicalDatabase database, String suffix, ServerPools servers) {
        this.servers = servers;
        this.database = database;
        this.suffix = suffix;
    }

    @Override
    public Set<String> names() {
        return database.tables().stream()
                .filter(table -> table.schema() != null || table.problem() != null)
                .map(LogicalTable::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Override
    public boolean isView(String name) {
        return database.view(name) != null;
    }

    @Override
    public Dataset dataset(String name) {
        if (isView(name)) {
            throw new VerifyException("a view cannot be read shard by shard; give a proxy's URL in place of the rules");
        }
        LogicalTable table = database.table(name);
        if (table.problem() != null) {
            throw new VerifyException(table.problem());
        }
        return pooled(Dataset.of(table));
    }

    @Override
    public boolean hasTriggers() {
        return !database.triggers().isEmpty();
    }

    private Dataset pooled(Dataset dataset) {
        return dataset.renamed(dataset.parts().stream()
                .collect(Collectors.toMap(
                        part -> part, part -> new Part(part.server() + suffix, part.schema(), part.table()))));
    }

    /** The rows of a period that was made since the tables were read would count as missing, and their entries as stale. */
    void requireSamePeriods(String name) throws SQLException {
        LogicalTable table = database.table(name);
        if (table.slices() != null
                && !servers.with(
                        dataset(name).parts().get(0).server(),
                        connection -> LiveCatalog.isRecordedAs(new Jdbc(connection), table))) {
            throw new VerifyException("its periods have changed during the check; run it again");
        }
    }

    /** Whether the table has anything that must agree with something else. */
    boolean isRedundant(String name) {
        return !isView(name) && !database.table(name).isUnsharded();
    }

    /** Only a write through a proxy raises a sequence, so ids that were put on the shards could be generated again. */
    void requireKnownIds(String name, Dataset source, Verifier verifier) throws SQLException, InterruptedException {
        Dataset rows = dataset(name);
        ColumnSchema id = rows.schema().autoIncrement();
        if (id != null
                && isRedundant(name)
                && source.schema().column(id.name()) != null
                && verifier.largest(source, id.name()).compareTo(verifier.largest(rows, id.name())) > 0) {
            throw new VerifyException(
                    "the source has higher ids than the target, of which the proxies must learn; repair with a proxy's URL as --target");
        }
    }

    /** Rows are put in their places first, as that can remove some, and so their entries. Retired rows keep theirs. */
    void check(String name, Verifier verifier, Repair repair, Consumer<Outcome> outcomes)
            throws SQLException, InterruptedException {
        LogicalTable table = database.table(name);
        Dataset rows = table.slices() == null ? dataset(name) : pooled(Dataset.of(table.withRetired()));
        if (table.isBroadcast()) {
            Part home = rows.parts().get(database.shards().indexOf(database.defaultShard()));
            verifier.copies(rows, home, repair).forEach(outcomes);
            return;
        }
        outcomes.accept(verifier.placement(rows, repair));
        for (GlobalIndex index : table.indexes()) {
            Dataset entries = pooled(Dataset.entries(table, index));
            if (index.complete()) {
                verifier.verify(Comparison.of(rows, entries), repair).forEach(outcomes);
                outcomes.accept(verifier.placement(entries, repair));
            } else {
                outcomes.accept(new Outcome.Builder(Check.INDEX, entries.name())
                        .note("not checked: it is incomplete, and so not in use")
                        .build());
            }
        }
    }
}
