package io.shardline.routing.model;

/**
 * A LIMIT, OFFSET or FETCH clause.
 *
 * @param offset the token that gives the offset, or {@link #ABSENT}
 * @param count the token that gives the row count, or {@link #ABSENT}
 * @param plain false if it has WITH TIES or ROWS EXAMINED, or no count
 */
public record Limit(Span span, int offset, int count, boolean plain) {
    public static final int ABSENT = -1;
}
