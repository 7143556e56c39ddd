package io.shardline.routing.derived;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The source columns behind a derived table's. Where the SELECT leaves a doubt, it names too many. */
public final class Lineage {
    /** A column of a logical table, which may be a derived one. */
    public record Origin(String database, String table, String column) {
        @Override
        public String toString() {
            return database + "." + table + "." + column;
        }
    }

    private final Map<String, Set<Origin>> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<Origin> shaping;
    private final Set<Origin> mentioned;

    /** @param names those of the result's columns, if they are known */
    Lineage(Select select, @Nullable Analysis analysis, List<String> names, Topology topology) {
        if (analysis == null) {
            this.mentioned = new LinkedHashSet<>();
            select.tables(topology)
                    .forEach(table -> mentioned.addAll(
                            Tracing.allOf(Select.databaseOf(table, topology).tableToDrop(table.name()))));
            this.shaping = mentioned;
            return;
        }
        Tracing tracing = new Tracing(analysis, select.tokens);
        this.shaping = tracing.shaping();
        this.mentioned = tracing.mentioned();
        for (int i = 0; i < names.size(); i++) {
            values.put(names.get(i), tracing.column(i));
        }
    }

    /** What a column's values are computed from. For a hidden column, all that the SELECT mentions. */
    public Set<Origin> valuesOf(String column) {
        return values.getOrDefault(column, mentioned);
    }

    /** What decides which rows there are: the columns in filters, joins, groups, DISTINCT and orders. */
    public Set<Origin> shaping() {
        return shaping;
    }

    /** The columns of a source that the SELECT names, or that a star in it stands for. */
    List<String> mentioned(LogicalTable source) {
        return mentioned.stream()
                .filter(origin -> origin.database().equals(source.database())
                        && origin.table().equals(source.name()))
                .map(Origin::column)
                .toList();
    }

    /** Notes the key that hidden columns hold. */
    void alsoMentions(LogicalTable source, List<String> columns) {
        columns.forEach(column -> mentioned.add(new Origin(source.database(), source.name(), column)));
    }
}
