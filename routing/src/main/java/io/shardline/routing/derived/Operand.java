package io.shardline.routing.derived;

import org.jspecify.annotations.Nullable;

/**
 * An expression that a condition compares with literals.
 *
 * @param dayOf if the expression is the day of a column, that column
 */
record Operand(String sql, boolean nullable, @Nullable String dayOf) {}
