package io.shardline.routing.placement;

import io.shardline.routing.lex.Dialect;
import org.jspecify.annotations.Nullable;

/** The result of {@code DATE(column)}. Unlike a column, MySQL compares it with a number as a number. */
record DateOfType() implements KeyType {
    private static final TemporalType DATE = new TemporalType(TemporalType.DAY);

    @Override
    public @Nullable Nearest compared(Literal literal, Dialect dialect) {
        boolean ambiguous =
                literal instanceof Literal.Whole number && number.sql().length() != "yyyyMMdd".length();
        return ambiguous ? null : DATE.compared(literal, dialect);
    }

    @Override
    public @Nullable Key stored(Literal literal, Dialect dialect) {
        return null;
    }

    @Override
    public Key implicitDefault() {
        return Key.Null.KEY;
    }

    @Override
    public String family() {
        return DATE.family();
    }
}
