package io.shardline.it.random;

/** What a statement may do with a value and still have only one right answer. */
enum Family {
    /** Small and exact, so that no arithmetic overflows. */
    NUMBER,
    /** Exact, but unsigned or near its type's limits: summed, and otherwise not computed with. */
    WIDE,
    /** Floating point with few binary digits, whose sums are the same in any order. */
    REAL,
    /** Any other floating point. */
    ROUGH,
    /** Text whose values differ under every collation. */
    WORD,
    /** Text whose equal values are spelled differently, so that none can be shown for a group. */
    SPELLED,
    BINARY,
    DATE,
    TIMESTAMP,
    TIME,
    YEAR,
    /** ENUM and SET, which sort by number and compare by text. */
    MEMBER,
    BIT,
    JSON;

    boolean isText() {
        return this == WORD || this == SPELLED;
    }

    boolean isExact() {
        return this == NUMBER || this == WIDE;
    }

    /** Whether a literal has this type by itself, and not only beside a column. */
    boolean hasLiterals() {
        return isText() || this == NUMBER || this == REAL || this == BINARY;
    }

    /** Whether MIN, COALESCE and their kin give a value of the same family. */
    boolean survivesFunctions() {
        return this != MEMBER && this != BIT && this != JSON && this != YEAR;
    }
}
