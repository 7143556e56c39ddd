package io.shardline.routing.placement;

import io.shardline.routing.lex.Dialect;
import org.jspecify.annotations.Nullable;

/** How the server compares a literal with a column of one type, and what it stores for it. Null means in doubt. */
sealed interface KeyType permits NumberType, TemporalType, TimestampType, DateOfType, StringType {
    /** The nearest values of the column at or below, and at or above, a literal. */
    record Nearest(Key floor, Key ceiling) {
        static Nearest exactly(Key key) {
            return new Nearest(key, key);
        }

        boolean isExact() {
            return floor.equals(ceiling);
        }
    }

    /** Servers round a constant to the column's type in some plans and not in others, so both neighbours count. */
    @Nullable
    Nearest compared(Literal literal, Dialect dialect);

    /**
     * The value that is stored, if any is. A value that strict mode rejects is placed where a lenient server would
     * store it, so that the shard decides between its own error and its own warning.
     */
    @Nullable
    Key stored(Literal literal, Dialect dialect);

    /** What a lenient server stores in a NOT NULL column for want of a value. */
    Key implicitDefault();

    /** Equal for types whose values compare alike and have the same keys. Part of the fingerprint. */
    String family();

    default boolean holdsIntegers() {
        return false;
    }
}
