package io.shardline.catalog;

/** A split table has other periods than its move's plan. The move goes on after {@link Relocation#followPeriods}. */
public final class PeriodsChangedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    PeriodsChangedException(TableName table) {
        super(table + " has a new period");
    }
}
