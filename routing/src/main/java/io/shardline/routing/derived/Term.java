package io.shardline.routing.derived;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A value that one row of one table gives by itself. Terms that are spelled alike are equal. */
final class Term {
    private static final Set<String> EXACT = Functions.words(
            "tinyint smallint mediumint int bigint decimal date datetime timestamp time char varchar binary varbinary");
    private static final Set<String> EXACT_AS_THEY_ARE = Functions.words("year enum set uuid inet4 inet6 double");
    private static final Set<String> WHOLE = Functions.words("FLOOR CEIL CEILING ROUND TRUNCATE");
    private static final Pattern DATE_FORMAT = Pattern.compile("DATE_FORMAT \\(\\?,'%Y([-/]?%m([-/]?%d)?)?[^'?]*'\\)");

    final TableUse use;

    /** In the order of the text, one for each mention. */
    final List<ColumnSchema> columns;

    /** The text before, between and after the columns. */
    private final List<String> text;

    /** The same, whatever its spaces and the case of its words. */
    private final String spelling;

    private final boolean divides;

    private Term(TableUse use, List<ColumnSchema> columns, List<String> text, String spelling, boolean divides) {
        this.use = use;
        this.columns = columns;
        this.text = text;
        this.spelling = spelling;
        this.divides = divides;
    }

    /** Null for a column of a query. */
    static @Nullable Term of(SourceColumn column) {
        TableUse use = column.source().use();
        return use == null
                ? null
                : new Term(use, List.of(Objects.requireNonNull(column.schema())), List.of("", ""), "?", false);
    }

    /** Null if it takes no column, or more than one row. */
    static @Nullable Term of(Expression expression, Analysis analysis, Tokens tokens) {
        if (expression
                .walk()
                .anyMatch(part -> part instanceof Expression.Aggregate || part instanceof Expression.Window)) {
            return null;
        }
        List<Span> names = expression
                .walk()
                .filter(Expression.Column.class::isInstance)
                .map(Expression::span)
                .sorted(Comparator.comparingInt(Span::from))
                .toList();
        TableUse use = null;
        List<ColumnSchema> columns = new ArrayList<>();
        List<String> text = new ArrayList<>();
        StringBuilder spelling = new StringBuilder();
        int at = expression.span().from();
        for (Span name : names) {
            SourceColumn column = analysis.columnAt(name.from());
            TableUse owner = column == null ? null : column.source().use();
            if (column == null || owner == null || (use != null && !use.equals(owner))) {
                return null;
            }
            use = owner;
            columns.add(Objects.requireNonNull(column.schema()));
            text.add(tokens.source(at, name.from()));
            spelling.append(spelling(tokens, at, name.from())).append('?');
            at = name.to();
        }
        text.add(tokens.source(at, expression.span().to()));
        spelling.append(spelling(tokens, at, expression.span().to()));
        boolean divides =
                IntStream.range(expression.span().from(), expression.span().to())
                                .anyMatch(i -> tokens.is(i, "/"))
                        && !(expression instanceof Expression.Call call && WHOLE.contains(call.name()));
        return use == null ? null : new Term(use, columns, text, spelling.toString(), divides);
    }

    private static String spelling(Tokens tokens, int from, int to) {
        StringBuilder words = new StringBuilder();
        for (int i = from; i < to; i++) {
            words.append(tokens.kind(i) == TokenKind.WORD ? tokens.word(i) + " " : tokens.source(i, i + 1));
        }
        return words.toString();
    }

    boolean isColumn() {
        return spelling.equals("?");
    }

    /** The column, or the first one in the expression. */
    ColumnSchema column() {
        return columns.get(0);
    }

    /** Whether it is the day of a column that holds a date. */
    boolean isDay() {
        return holdsDate() && (spelling.equals("DATE (?)") || spelling.equals("CAST (?AS DATE )"));
    }

    /** Null unless each of its values starts with the year, month or day of a column. */
    @Nullable
    ChronoUnit period() {
        Matcher format = DATE_FORMAT.matcher(spelling);
        if (holdsDate() && format.matches()) {
            return format.group(2) != null
                    ? ChronoUnit.DAYS
                    : format.group(1) != null ? ChronoUnit.MONTHS : ChronoUnit.YEARS;
        }
        return isDay() ? ChronoUnit.DAYS : holdsDate() && spelling.equals("YEAR (?)") ? ChronoUnit.YEARS : null;
    }

    private boolean holdsDate() {
        return column().isTemporal() || column().dataType().equals("timestamp");
    }

    /** Whether a value that it has given, written as a literal, compares equal to it. A quotient keeps hidden digits. */
    boolean isExact() {
        return !divides
                && columns.stream()
                        .allMatch(column -> isColumn()
                                ? !column.dataType().matches("float|bit|json")
                                        && (column.collation() != null
                                                || EXACT.contains(column.dataType())
                                                || EXACT_AS_THEY_ARE.contains(column.dataType()))
                                : !column.columnType().contains("zerofill")
                                        && (EXACT.contains(column.dataType())
                                                || column.dataType().endsWith("text")));
    }

    boolean overridesCollation() {
        return spelling.contains("COLLATE ") || spelling.contains("USING ");
    }

    /** Whether ORDER BY and comparisons agree on it. */
    boolean isOrdered() {
        return columns.stream().allMatch(column -> EXACT.contains(column.dataType()));
    }

    /** For a query of its table alone. */
    Operand alone() {
        return operand("");
    }

    /** For the SELECT that it comes from. */
    Operand inPlace() {
        return operand(SqlText.quoteName(use.source().name()) + ".");
    }

    private Operand operand(String qualifier) {
        String first = qualifier + SqlText.quoteName(column().name());
        if (isColumn()) {
            return new Operand(first, column().nullable(), null);
        }
        StringBuilder sql = new StringBuilder(text.get(0));
        for (int i = 0; i < columns.size(); i++) {
            sql.append(' ')
                    .append(qualifier)
                    .append(SqlText.quoteName(columns.get(i).name()));
            sql.append(' ').append(text.get(i + 1));
        }
        ChronoUnit period = period();
        return new Operand(
                isDay() ? "DATE(" + first + ")" : "(" + sql + ")",
                true,
                period == null ? null : new Operand.Dating(first, period, isDay()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Term that
                && use.equals(that.use)
                && spelling.equals(that.spelling)
                && columns.equals(that.columns);
    }

    @Override
    public int hashCode() {
        return Objects.hash(use, spelling, columns);
    }
}
