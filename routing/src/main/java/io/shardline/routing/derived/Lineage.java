package io.shardline.routing.derived;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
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
    private final Map<String, Origin> copies = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> counts = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Set<Origin>> comparisons;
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
            this.comparisons = List.of(mentioned);
            return;
        }
        Tracing tracing = new Tracing(analysis, select.tokens);
        this.shaping = tracing.shaping();
        this.comparisons = tracing.comparisons();
        this.mentioned = tracing.mentioned();
        for (int i = 0; i < names.size(); i++) {
            values.put(names.get(i), tracing.column(i));
            Origin copied = tracing.copied(i);
            if (copied != null) {
                copies.put(names.get(i), copied);
            }
            if (countsColumns(analysis, i)) {
                counts.add(names.get(i));
            }
        }
    }

    private static boolean countsColumns(Analysis analysis, int position) {
        return analysis.query() instanceof Query.Select select
                && Objects.requireNonNull(analysis.block(select).outputs())
                                .get(position)
                                .expression()
                        instanceof Expression.Aggregate call
                && call.name().equals("COUNT")
                && call.arguments().stream()
                        .map(argument -> argument instanceof Expression.Column
                                ? analysis.columnAt(argument.span().from())
                                : null)
                        .allMatch(column -> column != null && column.source().use() != null);
    }

    /** That of the rows that clients read. Null while there are none, or they come from an earlier SELECT than the rules'. */
    public static @Nullable Lineage serving(Topology topology, DerivedTable table, Dialect dialect) {
        return Reading.of(topology, table, dialect) instanceof Definition definition
                        && Select.servesItsRule(table, topology, dialect)
                ? definition.lineage()
                : null;
    }

    /** The column whose values a column holds unchanged; null if there is none. */
    public @Nullable Origin copyOf(String column) {
        return copies.get(column);
    }

    /** Whether a column is a COUNT of tables' plain columns, with or without DISTINCT. */
    public boolean isCount(String column) {
        return counts.contains(column);
    }

    /** For each condition that compares columns, in a join or a filter: those columns. */
    public List<Set<Origin>> comparisons() {
        return comparisons;
    }

    /** All the columns that the SELECT names, or that a star in it stands for. */
    public Set<Origin> mentioned() {
        return mentioned;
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
