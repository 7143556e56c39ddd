package io.shardline.routing.derived;

import com.google.common.collect.Iterables;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import java.time.LocalDate;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One mention of a table in the SELECT, and the way from its changed rows to the units that they can affect.
 *
 * <p>The way is followed through the other tables as they are now, not as they were at the change. That misses nothing:
 * of the rows on a way that have changed since, the one nearest to its end has a change of its own, whose way is intact.
 */
public final class Input {
    /** Takes rows of SQL literals, some at a time. */
    public interface Pages<E extends Exception> {
        void take(List<List<String>> rows) throws E;
    }

    /** Runs a query on logical tables. Taking a page may start another. */
    public interface Lookup<E extends Exception> {
        void rows(String query, Pages<E> pages) throws E;
    }

    /** From the rows of a table for which some terms have given values, to the values of other terms. */
    record Hop(List<Term> given, List<Term> wanted) {}

    private static final int KEYS_PER_QUERY = 5000;
    private static final int IMAGES_PER_QUERY = 64;

    private final LogicalTable table;
    private final List<String> watched;
    private final List<Term> first;
    private final List<ColumnSchema> carried;
    private final List<Hop> hops;
    private final @Nullable ColumnSchema changeTime;

    Input(
            LogicalTable table,
            List<String> watched,
            List<Term> first,
            List<Hop> hops,
            @Nullable ColumnSchema changeTime) {
        this.table = table;
        this.watched = watched;
        this.first = first;
        this.carried =
                first.stream().flatMap(term -> term.columns.stream()).distinct().toList();
        this.hops = hops;
        this.changeTime = changeTime;
    }

    /** For a derived source, the build that serves. */
    public LogicalTable table() {
        return table;
    }

    /** An update that changes none of these columns affects nothing. */
    public List<String> watched() {
        return watched;
    }

    /** The columns whose values make up an image. */
    public List<String> carried() {
        return carried.stream().map(ColumnSchema::name).toList();
    }

    /** The column that an incremental refresh goes by; null if this table has none. */
    public @Nullable ColumnSchema changeTime() {
        return changeTime;
    }

    /** A query for the images of the rows whose {@link #changeTime} is at or after a literal. */
    public String changedSince(String time) {
        String columns = carried().stream().map(SqlText::quoteName).collect(Collectors.joining(", "));
        return "SELECT DISTINCT " + (columns.isEmpty() ? "1" : columns) + " FROM " + nameOf(table) + " WHERE "
                + SqlText.quoteName(Objects.requireNonNull(changeTime).name()) + " >= " + time;
    }

    /**
     * Hands over the units to recompute, some perhaps more than once. The lookup must see every change that the images
     * come from.
     *
     * @param images the {@link #carried} values, as SQL literals, of rows before and after their changes
     */
    public <E extends Exception> void units(Collection<List<String>> images, Lookup<E> lookup, Pages<E> units)
            throws E {
        follow(0, List.copyOf(evaluate(images, lookup)), lookup, units);
    }

    private <E extends Exception> void follow(int hop, List<List<String>> values, Lookup<E> lookup, Pages<E> units)
            throws E {
        if (hop == hops.size()) {
            units.take(values);
            return;
        }
        List<List<String>> keys =
                values.stream().filter(row -> !row.contains(Conditions.NULL)).toList();
        for (List<List<String>> some : Iterables.partition(keys, KEYS_PER_QUERY)) {
            lookup.rows(query(hops.get(hop), some), found -> follow(hop + 1, found, lookup, units));
        }
    }

    private static String query(Hop hop, List<List<String>> keys) {
        List<String> names = hop.wanted().stream()
                .filter(Term::isColumn)
                .map(term -> term.column().name())
                .toList();
        boolean unique = hop.given().get(0).use.schema().uniqueKeys().stream().anyMatch(names::containsAll);
        return (unique ? "SELECT " : "SELECT DISTINCT ") + list(hop.wanted()) + " FROM "
                + nameOf(hop.given().get(0).use.table()) + " WHERE "
                + Conditions.among(hop.given().stream().map(Term::alone).toList(), keys);
    }

    private <E extends Exception> Set<List<String>> evaluate(Collection<List<String>> images, Lookup<E> lookup)
            throws E {
        Set<List<String>> values = new LinkedHashSet<>();
        Set<List<String>> forServer = new LinkedHashSet<>();
        for (List<String> image : images) {
            List<String> read = first.stream()
                    .map(term -> read(term, image))
                    .filter(Objects::nonNull)
                    .toList();
            if (read.size() == first.size()) {
                values.add(read);
            } else {
                forServer.add(image);
            }
        }
        for (List<List<String>> some : Iterables.partition(forServer, IMAGES_PER_QUERY)) {
            lookup.rows(
                    some.stream()
                            .map(this::asRow)
                            .collect(Collectors.joining(
                                    " UNION ALL ", "SELECT DISTINCT " + list(first) + " FROM (", ") images")),
                    values::addAll);
        }
        return values;
    }

    /** Null unless the value stands in the image's text. */
    private @Nullable String read(Term term, List<String> image) {
        String value = image.get(carried.indexOf(term.column()));
        if (term.isColumn() || (term.isDay() && value.equals(Conditions.NULL))) {
            return value;
        }
        LocalDate day = term.isDay() ? Conditions.day(value) : null;
        return day == null ? null : "'" + day + "'";
    }

    private String asRow(List<String> image) {
        return carried.stream()
                .map(column ->
                        typed(column, image.get(carried.indexOf(column))) + " AS " + SqlText.quoteName(column.name()))
                .collect(Collectors.joining(", ", "SELECT ", ""));
    }

    /** A literal with the type of a column, which an expression's value depends on. */
    private static String typed(ColumnSchema column, String literal) {
        if (column.dataType().matches("year|enum|set")) {
            // No expression takes these, and an ENUM may be given by its number.
            return literal;
        }
        if (column.collation() != null) {
            return "CONVERT(" + literal + " USING " + column.charset() + ") COLLATE " + column.collation();
        }
        String type = column.dataType().endsWith("int")
                ? column.columnType().contains("unsigned") ? "UNSIGNED" : "SIGNED"
                : column.dataType().endsWith("binary")
                        ? "BINARY"
                        : column.columnType().replace("timestamp", "datetime").replaceFirst(" .*", "");
        return "CAST(" + literal + " AS " + type + ")";
    }

    static String list(List<Term> terms) {
        return terms.stream().map(term -> term.alone().sql()).collect(Collectors.joining(", "));
    }

    static String nameOf(LogicalTable table) {
        return SqlText.quoteName(table.database()) + "." + SqlText.quoteName(table.name());
    }
}
