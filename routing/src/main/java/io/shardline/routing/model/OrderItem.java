package io.shardline.routing.model;

/**
 * An item of ORDER BY or GROUP BY.
 *
 * @param ordinal the position in the result, from 1, if the item is an integer (0 if it is out of any range);
 *     otherwise {@link #NO_ORDINAL}
 */
public record OrderItem(Expression expression, boolean descending, int ordinal) {
    public static final int NO_ORDINAL = -1;

    public boolean isOrdinal() {
        return ordinal != NO_ORDINAL;
    }
}
