package io.shardline.routing.plan;

import io.shardline.routing.lex.Tokens;

/**
 * A read of one row by a unique key.
 *
 * @param values ascending: its tokens that a column of their own kind must equal, and that so mean the same as parameters
 */
public record KeyRead(Tokens statement, int[] values) {}
