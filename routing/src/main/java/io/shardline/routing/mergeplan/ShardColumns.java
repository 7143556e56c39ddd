package io.shardline.routing.mergeplan;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.merge.Operand;
import io.shardline.routing.merge.Operand.Helper;
import io.shardline.routing.merge.SortKey;
import io.shardline.routing.merge.WeightOrder;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Refusals;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns that the shards return: those that the client selected, then the hidden ones that the merge asks for. */
final class ShardColumns {
    /** Two expressions that share a column because their literals were equal in the planned statement. */
    record Assumption(Span first, Span second) {}

    private final Terms terms;
    private final Dialect dialect;
    private final boolean assumesLiterals;
    private final int visible;

    private final List<Fragment> hidden = new ArrayList<>();
    private final List<Assumption> assumptions = new ArrayList<>();
    private final Map<Object, Term> bySignature = new HashMap<>();
    private final Map<Term, Integer> positions = new HashMap<>();
    private final Map<Integer, Operand> operands = new HashMap<>();
    private boolean grouped;
    private boolean tentative;

    ShardColumns(List<Term> selected, Terms terms, Dialect dialect, boolean assumesLiterals) {
        this.terms = terms;
        this.dialect = dialect;
        this.assumesLiterals = assumesLiterals;
        this.visible = selected.size();
        for (Term term : selected) {
            Object signature = terms.signature(term);
            if (signature != null) {
                bySignature.putIfAbsent(signature, term);
            }
        }
    }

    /** Says that the shard statement has a GROUP BY. Comes before any column is asked for. */
    void groupRows() {
        grouped = true;
    }

    /** Says that some values, which only the rows can show, would make the merge decline. */
    void doubt() {
        tentative = true;
    }

    boolean isTentative() {
        return tentative;
    }

    int visibleCount() {
        return visible;
    }

    List<Fragment> hidden() {
        return hidden;
    }

    List<Assumption> assumptions() {
        return assumptions;
    }

    int add(Fragment sql) {
        hidden.add(sql);
        return visible + hidden.size() - 1;
    }

    /** The column that holds the term's value, added if there is none. */
    int position(Term term) {
        Term owner = owner(term);
        if (owner.position() != Term.UNSELECTED) {
            return owner.position();
        }
        return positions.computeIfAbsent(owner, unused -> add(sql(owner)));
    }

    boolean isSelected(Term term) {
        return owner(term).position() != Term.UNSELECTED;
    }

    /** The first term that has the same value as this one. */
    private Term owner(Term term) {
        Object signature = term.position() == Term.UNSELECTED ? terms.signature(term) : null;
        Term owner = signature == null ? term : bySignature.computeIfAbsent(signature, unused -> term);
        Expression own = term.expression();
        Expression other = owner.expression();
        if (own != null && other != null && !own.span().equals(other.span()) && terms.hasLiterals(own)) {
            if (!assumesLiterals) {
                return term;
            }
            assumptions.add(new Assumption(other.span(), own.span()));
        }
        return owner;
    }

    /** The term as the select list of the shard statement may have it. */
    Fragment sql(Term term) {
        // ONLY_FULL_GROUP_BY lets a grouped expression be selected once and as it is.
        boolean needsAggregate = grouped
                && dialect.has(SqlMode.ONLY_FULL_GROUP_BY)
                && term.column() == null
                && !term.isConstant()
                && !terms.hasAggregate(term);
        // MariaDB has no ANY_VALUE, and MySQL's MIN garbles a string that CONVERT has given another character set.
        String any = dialect.version().mariaDb() ? "MIN(" : "ANY_VALUE(";
        return needsAggregate ? term.sql().between(any, ")") : term.sql();
    }

    /** Grouping sorted rows by a DECIMAL expression, MariaDB 10.11 adds NULLs to the group that precedes them. */
    boolean mayAbsorbNulls(Term term) {
        ValueKind kind = ValueKind.of(term, terms);
        return dialect.version().mariaDb()
                && term.column() == null
                && (kind == ValueKind.EXACT || kind == ValueKind.NUMBER || kind == ValueKind.UNKNOWN);
    }

    SortKey sortKey(Term.Key key) {
        Term term = key.term();
        if (term.expression() instanceof Expression.Aggregate && ValueKind.of(term, terms) == ValueKind.ENUM) {
            throw Refusals.because("the server sorts " + term.label() + " by number or by text, depending on its plan");
        }
        if (term.expression() instanceof Expression.Aggregate call && ValueKind.isVariance(call.name())) {
            throw Refusals.because("the last digits of " + term.label() + " could decide the order");
        }
        return new SortKey(operand(term), key.descending());
    }

    /** The term with what the merge needs in order to compare it. */
    Operand operand(Term term) {
        int position = position(term);
        Operand operand = operands.get(position);
        if (operand == null) {
            operand = describe(term, position);
            operands.put(position, operand);
        }
        return operand;
    }

    /** A hidden SUM of a value of the given kind. */
    Operand addSum(Fragment sum, String label, ValueKind summand) {
        int position = add(sum);
        return ValueKind.ofAggregate("SUM", summand) == ValueKind.NUMBER
                ? new Operand(label, position, Map.of(Helper.DOUBLE, add(allDigits(sum))), null)
                : Operand.plain(label, position);
    }

    private Operand describe(Term term, int position) {
        Fragment sql = sql(term);
        ValueKind kind = ValueKind.of(term, terms);
        String collation = kind == ValueKind.BINARY ? "binary" : null;
        Map<Helper, Integer> helpers = new EnumMap<>(Helper.class);
        tentative |= !kind.sortsWhole(term);
        switch (kind) {
            case EXACT, DOUBLE, TEMPORAL, BINARY -> {}
            case NUMBER -> helpers.put(Helper.DOUBLE, add(allDigits(sql)));
            case BIT -> helpers.put(Helper.RANK, add(sql.between("CAST(", " AS UNSIGNED)")));
            case TIMESTAMP -> helpers.put(Helper.RANK, add(instant(term, sql)));
            case ENUM -> {
                if (term.column() != null) {
                    helpers.put(Helper.RANK, add(sql.between("CAST(", " AS UNSIGNED)")));
                } else {
                    // MIN and MAX go by the text, and MySQL's weight of an ENUM is its number.
                    collation = weigh(term, sql.between("CONCAT(", ")"), helpers);
                }
            }
            case STRING -> collation = weigh(term, sql, helpers);
            case UNKNOWN -> {
                collation = weigh(term, sql, helpers);
                helpers.put(Helper.DOUBLE, add(allDigits(sql)));
            }
            case UNORDERED ->
                throw Refusals.because("it compares " + term.label() + ", whose type has no usable order");
        }
        if (!helpers.isEmpty() && terms.isVolatile(term)) {
            throw Refusals.because("it compares " + term.label() + ", which changes each time that it is evaluated");
        }
        return new Operand(term.label(), position, helpers, collation);
    }

    /** Adds a string's weight, and the name of its collation. Gives the collation that its schema has, if any. */
    private @Nullable String weigh(Term term, Fragment sql, Map<Helper, Integer> helpers) {
        helpers.put(Helper.WEIGHT, add(sql.between("WEIGHT_STRING(", ")")));
        helpers.put(Helper.COLLATION, add(sql.between("COLLATION(", ")")));
        SourceColumn column = term.column();
        if (term.expression() instanceof Expression.Aggregate aggregate && isExtreme(aggregate)) {
            column = terms.arguments(aggregate).get(0).column();
        }
        ColumnSchema schema = column == null ? null : column.schema();
        String collation = schema == null ? null : schema.collation();
        if (collation != null && !WeightOrder.supports(collation)) {
            throw Refusals.because("it compares " + term.label() + ", of the collation " + collation);
        }
        return collation;
    }

    private static boolean isExtreme(Expression.Aggregate aggregate) {
        return aggregate.arguments().size() == 1
                && (aggregate.name().equals("MIN") || aggregate.name().equals("MAX"));
    }

    /** Local times repeat when the clocks go back. MariaDB always orders the instants, and MySQL those of a column. */
    private Fragment instant(Term term, Fragment sql) {
        return term.column() != null || dialect.version().mariaDb()
                ? sql.between("UNIX_TIMESTAMP(", ")")
                : sql.between("(", ") + 0");
    }

    /** Unlike arithmetic or a CAST, this raises no warning should the value be a string. */
    private static Fragment allDigits(Fragment sql) {
        return sql.between("COALESCE(", ", 0e0)");
    }
}
