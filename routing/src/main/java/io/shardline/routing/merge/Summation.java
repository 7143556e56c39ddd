package io.shardline.routing.merge;

/** A running sum, from which an average can be taken too. */
interface Summation extends Accumulator {
    /** Writes the sum divided by {@code count}, which is positive, as the server prints an AVG of that type. */
    void writeMean(RowBuilder result, Operand average, int decimals, long count, int divPrecisionIncrement);
}
