package io.shardline.routing.mask;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import io.shardline.config.Mask;
import io.shardline.config.Secret;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.ColumnSchema;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;

/** The masks as expressions. None may warn or fail, since a server's message would quote the clear value. */
public final class MaskSql {
    /**
     * The user variable that holds the key of the hashes while a statement runs. A literal would show wherever a server
     * or the proxy quotes SQL.
     */
    public static final String KEY_VARIABLE = "$mask$";

    private static final String STARS = "'****'";

    private MaskSql() {}

    /** The value of {@link #KEY_VARIABLE}, as SQL. */
    public static String key(Secret secret) {
        return "x'" + Hashing.sha256().hashString(secret.value(), StandardCharsets.UTF_8) + "'";
    }

    /** Whether a masked statement computes hashes. */
    public static boolean needsKey(Tokens masked) {
        return IntStream.range(0, masked.count()).anyMatch(i -> mayBeKey(masked, i));
    }

    /** A server takes many spellings for the name of the key's variable, but no other character for a $. */
    static boolean mayBeKey(Tokens tokens, int i) {
        return tokens.kind(i) == TokenKind.USER_VARIABLE && CharMatcher.is('$').countIn(tokens.source(i, i + 1)) > 1;
    }

    static String of(Mask mask, ColumnSchema column) {
        String name = SqlText.quoteName(column.name());
        boolean text = column.charset() != null || column.dataType().equals("json");
        boolean bytes = column.dataType().matches(".*(binary|blob)");
        boolean number = column.dataType().matches("(tiny|small|medium|big)?int|decimal");
        if ((mask == Mask.PHONE || mask == Mask.EMAIL) && !text && !bytes && !number) {
            return unlessNull(name, STARS);
        }
        // Padding must not make a short value pass for a long one.
        String value = bytes ? "TRIM(TRIM(TRAILING x'00' FROM " + name + "))" : "TRIM(" + name + ")";
        return switch (mask) {
            case PHONE ->
                unlessNull(
                        name,
                        "IF(CHAR_LENGTH(" + value + ") > 7, CONCAT(LEFT(" + value + ", 3), " + STARS + ", RIGHT("
                                + value + ", 4)), " + STARS + ")");
            case EMAIL ->
                unlessNull(
                        name,
                        "IF(LOCATE('@', " + value + ") > 1, CONCAT(LEFT(" + value + ", 1), '***@', SUBSTRING_INDEX("
                                + value + ", '@', -1)), " + STARS + ")");
            // Equal text has one hash in any character set, and a number has that of its digits.
            case HASH ->
                "SHA2(CONCAT(@" + SqlText.quoteName(KEY_VARIABLE) + ", "
                        + (text ? "CONVERT(RTRIM(" + name + ") USING utf8mb4)" : name) + "), 256)";
            // The column lends its type. To compute a generated one may warn.
            case NULL -> column.generated() ? "CAST(NULL AS CHAR)" : "IF(FALSE, " + name + ", NULL)";
        };
    }

    private static String unlessNull(String name, String masked) {
        return "IF(" + name + " IS NULL, NULL, " + masked + ")";
    }
}
