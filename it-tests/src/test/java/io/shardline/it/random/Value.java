package io.shardline.it.random;

import java.util.List;
import java.util.stream.Collectors;

/**
 * An expression.
 *
 * @param routes whether it is a column by which the proxy finds rows, which conditions therefore favour
 */
record Value(String sql, Domain domain, boolean routes) {
    Value(String sql, Domain domain) {
        this(sql, domain, false);
    }

    Family family() {
        return domain.family();
    }

    Value as(String otherSql) {
        return new Value(otherSql, domain, routes);
    }

    /** A function of this value, which the template names {@code #}. */
    Value in(String template, Domain result) {
        return new Value(template.replace("#", sql), result.computed());
    }

    /** This value, or one that tells its spellings apart. */
    Value exact() {
        return family() == Family.SPELLED ? in("HEX(#)", Domain.WORD) : this;
    }

    boolean isColumn() {
        return sql.matches("[a-z][\\w.]*");
    }

    /** A column's name without its table. */
    String name() {
        return sql.substring(sql.indexOf('.') + 1);
    }

    static String list(List<Value> values) {
        return values.stream().map(Value::sql).collect(Collectors.joining(", "));
    }

    @Override
    public String toString() {
        return sql;
    }
}
