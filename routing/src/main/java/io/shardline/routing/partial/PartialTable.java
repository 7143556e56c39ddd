package io.shardline.routing.partial;

import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The derived table of partial groups. Beside its aggregates it has the columns that the query still reads, from any one
 * row of each group. The query computes its own keys from those, so only its aggregates need new text.
 */
final class PartialTable {
    private static final Set<ValueKind> STRINGS = Set.of(ValueKind.STRING, ValueKind.UNKNOWN);

    /** These do not come through a function unchanged. */
    private static final Set<ValueKind> FRAGILE =
            Set.of(ValueKind.ENUM, ValueKind.BIT, ValueKind.TIMESTAMP, ValueKind.UNORDERED, ValueKind.UNKNOWN);

    private final Portion portion;
    private final Dialect dialect;
    private final Map<SourceColumn, String> names = new LinkedHashMap<>();
    private final Set<SourceColumn> grouped = new LinkedHashSet<>();
    private final Set<SourceColumn> exact = new LinkedHashSet<>();
    private final List<Fragment> computedKeys = new ArrayList<>();
    private final List<Fragment> aggregates = new ArrayList<>();
    private final Map<Object, String> aggregateNames = new HashMap<>();

    PartialTable(Portion portion, Dialect dialect) {
        this.portion = portion;
        this.dialect = dialect;
    }

    static List<SourceColumn> named(List<Source> sources, String name) {
        return sources.stream()
                .flatMap(source -> Objects.requireNonNullElse(source.allColumns(), List.<SourceColumn>of()).stream())
                .filter(column -> column.name().equalsIgnoreCase(name))
                .toList();
    }

    /** That of its first table, which result metadata then shows. */
    String alias() {
        return portion.sources().get(0).name();
    }

    /** Gives a column its own name, which the query may then use without a qualifier; false if another has that name. */
    boolean showByName(SourceColumn column) {
        boolean taken = named(portion.sources(), column.name()).stream()
                .anyMatch(other -> !other.equals(column) && column.name().equalsIgnoreCase(names.get(other)));
        names.put(column, column.name());
        return !taken;
    }

    /** Comes after every {@link #showByName}. Returns the column's qualified name. */
    String show(SourceColumn column) {
        boolean unique = named(portion.sources(), column.name()).size() == 1;
        return qualified(
                names.computeIfAbsent(column, unused -> unique ? column.name() : "_shardline_" + (names.size() + 1)));
    }

    /** Keeps apart the rows that GROUP BY would. */
    void groupBy(SourceColumn column) {
        grouped.add(column);
    }

    void groupBy(Expression key) {
        computedKeys.add(Fragment.copy(key.span()).between("(", ")"));
    }

    /** Keeps apart the rows that anything could, such as those with 'a' and 'A'. */
    void groupExactlyBy(SourceColumn column) {
        grouped.add(column);
        exact.add(column);
    }

    /** The plain columns that it groups by. */
    Set<SourceColumn> grouped() {
        return new HashSet<>(grouped);
    }

    /**
     * Adds an aggregate, and returns its qualified name.
     *
     * @param identity equal for aggregates that are the same in every execution
     */
    String add(Object identity, Fragment aggregate) {
        return qualified(aggregateNames.computeIfAbsent(identity, unused -> {
            String name = Query.Select.PARTIAL + "_" + (aggregates.size() + 1);
            aggregates.add(aggregate.between("", " AS " + name));
            return name;
        }));
    }

    private String qualified(String name) {
        return SqlText.quoteName(alias()) + "." + SqlText.quoteName(name);
    }

    /** @param feedsTotal whether it is all that a query without GROUP BY reads, where a group of no rows changes nothing */
    Fragment sql(boolean feedsTotal) {
        List<Fragment> items = new ArrayList<>();
        names.forEach((column, name) -> items.add(Fragment.text(anyValue(column) + " AS " + SqlText.quoteName(name))));
        items.addAll(aggregates.isEmpty() ? List.of(Fragment.text("1 AS " + Query.Select.PARTIAL)) : aggregates);
        List<Fragment> keys = new ArrayList<>(computedKeys);
        grouped.forEach(column -> keys.add(Fragment.text(original(column))));
        exact.stream()
                .filter(column -> STRINGS.contains(kindOf(column)))
                .forEach(column -> keys.add(Fragment.text("CAST(" + original(column) + " AS BINARY)")));

        List<Fragment> clauses = new ArrayList<>();
        clauses.add(Fragment.clause("SELECT ", ", ", items));
        clauses.add(Fragment.clause(
                " FROM ", ", ", portion.tables().stream().map(Fragment::copy).toList()));
        clauses.add(Fragment.clause(
                " WHERE ",
                " AND ",
                portion.pushed().stream()
                        .map(condition -> Fragment.copy(condition.span()).between("(", ")"))
                        .toList()));
        clauses.add(Fragment.clause(" GROUP BY ", ", ", keys));
        if (keys.isEmpty() && !(feedsTotal && names.isEmpty() && !aggregates.isEmpty())) {
            clauses.add(Fragment.text(" HAVING COUNT(*) > 0"));
        }
        return Fragment.join("", clauses).between("(", ") AS " + SqlText.quoteName(alias()));
    }

    /** MariaDB has no ANY_VALUE, so under ONLY_FULL_GROUP_BY its groups get finer. */
    private String anyValue(SourceColumn column) {
        if (dialect.has(SqlMode.ONLY_FULL_GROUP_BY) && !grouped.contains(column)) {
            if (!dialect.version().mariaDb() && !FRAGILE.contains(kindOf(column))) {
                return "ANY_VALUE(" + original(column) + ")";
            }
            grouped.add(column);
        }
        return original(column);
    }

    private static String original(SourceColumn column) {
        return SqlText.quoteName(column.qualifier()) + "." + SqlText.quoteName(column.name());
    }

    private static ValueKind kindOf(SourceColumn column) {
        ColumnSchema schema = column.schema();
        return schema == null ? ValueKind.UNKNOWN : ValueKind.of(schema);
    }
}
