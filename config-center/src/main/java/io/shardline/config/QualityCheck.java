package io.shardline.config;

import java.math.BigDecimal;
import java.util.List;

/**
 * A share of a table's rows that must stay within a limit.
 *
 * @param columns none for a swing, one for a null rate, and the business key for duplicates
 * @param limit the highest share that passes; 1 is 100%
 */
public record QualityCheck(Kind kind, List<String> columns, BigDecimal limit) {
    /** That of the column in which names are stored. */
    public static final int LONGEST_NAME = 600;

    public enum Kind {
        ROW_SWING("row-swing"),
        NULL_RATE("null-rate"),
        DUPLICATES("duplicates");

        private final String word;

        Kind(String word) {
            this.word = word;
        }

        /** Its key in the rules. */
        public String word() {
            return word;
        }
    }

    public QualityCheck {
        columns = List.copyOf(columns);
    }

    /** Tells it from its table's other checks, whatever its limit, as in {@code duplicates(shop_id,order_no)}. */
    public String name() {
        return columns.isEmpty() ? kind.word() : kind.word() + "(" + Names.folded(String.join(",", columns)) + ")";
    }
}
