package io.shardline.routing.ddl;

import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.scan.Cursor;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The CHARACTER SET and COLLATE clauses of a table or a column, and the collation that a server makes of them. */
final class TextOptions {
    /** From this version MariaDB gives the Unicode character sets a UCA 14 collation by default. */
    private static final int UCA1400_BY_DEFAULT = 110402;

    private @Nullable String charset;
    private @Nullable String collation;

    /** Passes such a clause if one comes next. */
    boolean accept(Cursor cursor) {
        if (cursor.accept("CHARSET") || cursor.accept("CHARACTER", "SET") || cursor.accept("CHAR", "SET")) {
            charset = value(cursor);
        } else if (cursor.accept("COLLATE")) {
            collation = value(cursor);
        } else {
            return false;
        }
        return true;
    }

    private static @Nullable String value(Cursor cursor) {
        String name = cursor.optionValue().toLowerCase(Locale.ROOT);
        return name.equals("default") ? null : name.replaceFirst("^utf8(?=_|$)", "utf8mb3");
    }

    void setCharset(String name) {
        charset = name;
    }

    /** The collation, given that of the enclosing table or database; null if neither is known. */
    @Nullable
    String collation(@Nullable String inherited, ServerVersion version) {
        if (collation != null) {
            return collation;
        }
        if (charset == null) {
            return inherited;
        }
        if (charset.startsWith("utf8") && version.mariaDb() && version.number() >= UCA1400_BY_DEFAULT) {
            return charset + "_uca1400_ai_ci";
        }
        return switch (charset) {
            case "utf8mb4" -> version.mariaDb() ? "utf8mb4_general_ci" : "utf8mb4_0900_ai_ci";
            case "latin1" -> "latin1_swedish_ci";
            case "gbk" -> "gbk_chinese_ci";
            case "binary" -> "binary";
            default -> charset + "_general_ci";
        };
    }
}
