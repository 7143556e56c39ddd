package io.shardline.routing.lex;

public enum TokenKind {
    /** A keyword or an unquoted name. */
    WORD,
    QUOTED_NAME,
    STRING,
    INTEGER,
    /** A number with a point and no exponent. */
    DECIMAL,
    /** A number with an exponent. */
    DOUBLE,
    /** {@code 0x41} or {@code x'41'}. */
    HEX,
    /** {@code 0b01} or {@code b'01'}. */
    BITS,
    PARAMETER,
    USER_VARIABLE,
    /** With its scope, as in {@code @@session.sql_mode}. */
    SYSTEM_VARIABLE,
    SYMBOL,
    /** What lies before the first token and after the last. */
    END;

    public boolean isName() {
        return this == WORD || this == QUOTED_NAME;
    }

    public boolean isLiteral() {
        return this == STRING || this == INTEGER || this == DECIMAL || this == DOUBLE || this == HEX || this == BITS;
    }
}
