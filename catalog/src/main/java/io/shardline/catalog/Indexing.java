package io.shardline.catalog;

import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How a table's recorded global indexes compare with those that its rule and definition call for. A proxy may write to
 * the table only if it keeps up every recorded one, so only while nothing is broken or unwanted.
 *
 * @param missing wanted, and not complete
 * @param broken of no use under any rules: part of it is gone, or the table's definition has changed
 * @param unwanted sound, but called for by other rules than these
 */
record Indexing(
        TablePlacement placement,
        List<GlobalIndex> wanted,
        List<GlobalIndex> missing,
        List<IndexRecord> broken,
        List<IndexRecord> unwanted) {

    static Indexing of(LogicalTable table, TableSchema definition, TablePlacement placement, Holdings holdings) {
        List<GlobalIndex> missing = new ArrayList<>(table.indexes());
        List<IndexRecord> broken = new ArrayList<>();
        List<IndexRecord> unwanted = new ArrayList<>();
        for (IndexRecord record : holdings.indexesOf(placement.name())) {
            // A cutover that undoes itself gives the fenced entries their names back.
            if (!holdings.isFenced(placement.name()) && !holdings.isWhole(record, placement)) {
                broken.add(record);
            } else if (!missing.removeIf(index -> record.equals(recordOf(index, placement.name(), holdings)))) {
                (isOutlived(record, table, definition) ? broken : unwanted).add(record);
            }
        }
        return new Indexing(placement, table.indexes(), missing, broken, unwanted);
    }

    static IndexRecord recordOf(GlobalIndex index, TableName table, Holdings holdings) {
        return new IndexRecord(
                table,
                index.name(),
                index.unique(),
                index.columns(),
                index.physicalTables().stream().map(holdings::locate).toList());
    }

    private static boolean isOutlived(IndexRecord record, LogicalTable table, TableSchema definition) {
        Predicate<List<String>> sameColumns = columns -> TableSchema.sameColumns(columns, record.columns());
        boolean keyed = definition.uniqueKeys().stream().anyMatch(sameColumns);
        return record.columns().stream().anyMatch(column -> definition.column(column) == null)
                || (record.unique() && !keyed)
                // An index that has become unique, or holds other types, replaces it; one that trusts the key does not.
                || table.indexes().stream()
                        .anyMatch(index -> sameColumns.test(index.columns()) && (index.unique() || !record.unique()));
    }

    Stream<String> completeNames() {
        return wanted.stream().filter(index -> !missing.contains(index)).map(GlobalIndex::name);
    }

    boolean isInOrder() {
        return missing.isEmpty() && broken.isEmpty() && unwanted.isEmpty();
    }

    /** Why a proxy with these rules must not serve the table. */
    Optional<String> problem() {
        return unwanted.stream()
                .findFirst()
                .map(index -> "it has a " + index + " that these rules would not keep up")
                .or(() -> broken.stream().findFirst().map(index -> "its " + index + " is being dropped"));
    }
}
