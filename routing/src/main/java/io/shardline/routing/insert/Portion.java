package io.shardline.routing.insert;

import com.google.common.base.Enums;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.shardline.routing.lex.Tokens;
import java.util.Locale;

/**
 * What an INSERT that the proxy wrote itself must know of the statement that it is part of. It travels in a comment.
 *
 * @param many whether that statement has several rows, or a query's
 * @param firstRow the number there, from 1, of this one's first row
 */
public record Portion(boolean many, long firstRow, Stage stage) {
    private static final Portion WHOLE = new Portion(false, 1, Stage.GIVEN);

    /** How much servers have made of the values. No stage is gone through twice. */
    public enum Stage {
        GIVEN,
        /** By a SELECT. */
        COMPUTED,
        /** By storing them in a copy of the table. */
        STORED
    }

    static Portion of(Tokens tokens, int rows) {
        if (!tokens.hasHints()) {
            return rows == 1 ? WHOLE : new Portion(true, 1, Stage.GIVEN);
        }
        Integer first = Ints.tryParse(Strings.nullToEmpty(tokens.hint("first")));
        return new Portion(
                rows > 1 || "many".equals(tokens.hint("rows")),
                first == null ? 1 : Math.max(1, first),
                Enums.getIfPresent(
                                Stage.class,
                                Strings.nullToEmpty(tokens.hint("values")).toUpperCase(Locale.ROOT))
                        .or(Stage.GIVEN));
    }

    Portion at(Stage next) {
        return new Portion(many, firstRow, next);
    }

    /** For the part of this portion that comes after some rows. */
    String comment(long skipped) {
        return "/* shardline: rows=" + (many ? "many" : "one") + " first="
                + Math.min(firstRow + skipped, Integer.MAX_VALUE / 2) + " values=" + stage + " */ ";
    }

    /** The number of one of its rows, given from 0. */
    int number(int row) {
        return (int) Math.min(firstRow + row, Integer.MAX_VALUE);
    }
}
