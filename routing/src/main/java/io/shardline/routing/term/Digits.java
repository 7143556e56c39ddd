package io.shardline.routing.term;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells the numbers that may carry more digits inside the server than it prints, or stores in a derived table. */
public record Digits(Terms terms) {
    /** A few factors with 8 or more decimals make more than the 30 that a result may show. */
    private static final Pattern MANY_DECIMALS = Pattern.compile("(?i)decimal\\(\\d+,([89]|\\d\\d)\\).*");

    private static final Set<String> ROUNDING = Functions.words("CEIL CEILING FLOOR ROUND TRUNCATE");

    /** Whether a DECIMAL value of this term could. */
    public boolean hiddenInDecimal(Term term) {
        if (rounds(term.expression()) || isFloating(term)) {
            return false;
        }
        boolean multiplies = terms.hasSymbol(term, "*");
        return terms.hasSymbol(term, "/")
                || terms.parts(term).anyMatch(part -> {
                    ColumnSchema schema = schemaOf(part.column());
                    if (schema != null) {
                        return multiplies
                                && MANY_DECIMALS.matcher(schema.columnType()).matches();
                    }
                    // Subqueries and the computed columns of derived tables may divide out of sight.
                    return part.column() != null
                            || part.node() instanceof Expression.Column
                            || part.node() instanceof Expression.Subquery;
                });
    }

    /** Whether a value of any type could. A DOUBLE has fixed decimals if it stems from ROUND or from a FLOAT(m,d). */
    public boolean hidden(Term term) {
        if (rounds(term.expression()) || isFloating(term) || ValueKind.of(term, terms) == ValueKind.EXACT) {
            return hiddenInDecimal(term);
        }
        boolean fixesDecimals = terms.parts(term).anyMatch(part -> rounds(part.node()));
        return hiddenInDecimal(term)
                || terms.parts(term).anyMatch(part -> {
                    ColumnSchema schema = schemaOf(part.column());
                    return schema != null
                            && ValueKind.of(schema) != ValueKind.EXACT
                            && (fixesDecimals
                                    || (isApproximate(schema)
                                            && schema.columnType().contains("(")));
                });
    }

    private static boolean rounds(@Nullable Expression expression) {
        return expression instanceof Expression.Call call && ROUNDING.contains(call.name());
    }

    /** Whether it is surely a DOUBLE that is printed in full: arithmetic on one gives another. */
    private boolean isFloating(Term term) {
        ColumnSchema schema = schemaOf(term.column());
        if (schema != null) {
            return isApproximate(schema) && !schema.columnType().contains("(");
        }
        return term.expression() instanceof Expression.Binary binary
                && ValueKind.of(term, terms) == ValueKind.NUMBER
                && terms.arguments(binary).stream().anyMatch(this::isFloating);
    }

    private static boolean isApproximate(ColumnSchema column) {
        return column.dataType().equals("float") || column.dataType().equals("double");
    }

    private static @Nullable ColumnSchema schemaOf(@Nullable SourceColumn column) {
        return column == null ? null : column.schema();
    }
}
