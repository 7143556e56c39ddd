package io.shardline.routing.stage;

import io.shardline.protocol.HandshakeCollations;
import io.shardline.routing.lex.ServerVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The collations that a result's metadata names by number. Servers store these numbers, so they never change. */
final class Collations {
    /** Those that no client can speak, and so {@link HandshakeCollations} lacks. */
    private static final String NUMBERED = """
            3 dec8_swedish_ci 4 cp850_general_ci 6 hp8_english_ci 10 swe7_swedish_ci 16 hebrew_general_ci
            18 tis620_thai_ci 20 latin7_estonian_cs 22 koi8u_general_ci 25 greek_general_ci 29 cp1257_lithuanian_ci
            30 latin5_turkish_ci 32 armscii8_general_ci 35 ucs2_general_ci 36 cp866_general_ci 37 keybcs2_general_ci
            38 macce_general_ci 39 macroman_general_ci 40 cp852_general_ci 41 latin7_general_ci 42 latin7_general_cs
            43 macce_bin 53 macroman_bin 54 utf16_general_ci 55 utf16_bin 56 utf16le_general_ci 57 cp1256_general_ci
            58 cp1257_bin 59 cp1257_general_ci 60 utf32_general_ci 61 utf32_bin 62 utf16le_bin 64 armscii8_bin
            67 cp1256_bin 68 cp866_bin 69 dec8_bin 70 greek_bin 71 hebrew_bin 72 hp8_bin 73 keybcs2_bin 75 koi8u_bin
            76 utf8mb3_tolower_ci 78 latin5_bin 79 latin7_bin 80 cp850_bin 81 cp852_bin 82 swe7_bin 89 tis620_bin
            90 ucs2_bin 92 geostd8_general_ci 93 geostd8_bin 97 eucjpms_japanese_ci 98 eucjpms_bin
            159 ucs2_general_mysql500_ci 223 utf8mb3_general_mysql500_ci 250 gb18030_unicode_520_ci
            278 utf8mb4_0900_as_cs 303 utf8mb4_ja_0900_as_cs 304 utf8mb4_ja_0900_as_cs_ks 305 utf8mb4_0900_as_ci
            306 utf8mb4_ru_0900_ai_ci 307 utf8mb4_ru_0900_as_cs 308 utf8mb4_zh_0900_as_cs 309 utf8mb4_0900_bin""";

    /** MySQL's, from 256 without regard to accents and case, and from 279 with it. A dash is a gap. */
    private static final String LANGUAGES_0900 =
            "de_pb is lv ro sl pl et es sv tr cs da lt sk es_trad la - eo hu hr - vi";

    /** MySQL's, from 310, each in both kinds. */
    private static final String LATER_LANGUAGES_0900 = "nb nn sr_latn bs bg gl mn_cyrl";

    private static final int UTF8MB4_TAILORINGS = 224;
    private static final int TAILORINGS = 24;
    private static final int MARIADB_NO_PAD = 1024;

    private static final Map<Integer, String> NAMES = new HashMap<>();

    static {
        List<String> words = words(NUMBERED);
        for (int i = 0; i < words.size(); i += 2) {
            NAMES.put(Integer.valueOf(words.get(i)), words.get(i + 1));
        }
        Map.of("utf16", 101, "ucs2", 128, "utf32", 160).forEach((charset, first) -> {
            for (int i = 0; i < TAILORINGS; i++) {
                String name = String.valueOf(HandshakeCollations.name(UTF8MB4_TAILORINGS + i));
                NAMES.put(first + i, name.replace("utf8mb4", charset));
            }
        });
        Map.of("utf8mb3", 576, "utf8mb4", 608, "ucs2", 640, "utf16", 672, "utf32", 736)
                .forEach((charset, first) -> number(first, 1, charset + "_%s", "croatian_ci myanmar_ci thai_520_w2"));
        number(256, 1, "utf8mb4_%s_0900_ai_ci", LANGUAGES_0900);
        number(279, 1, "utf8mb4_%s_0900_as_cs", LANGUAGES_0900);
        number(310, 2, "utf8mb4_%s_0900_ai_ci", LATER_LANGUAGES_0900);
        number(311, 2, "utf8mb4_%s_0900_as_cs", LATER_LANGUAGES_0900);
    }

    private Collations() {}

    private static void number(int first, int step, String pattern, String parts) {
        int id = first;
        for (String part : words(parts)) {
            NAMES.putIfAbsent(id, pattern.replace("%s", part));
            id += step;
        }
    }

    private static List<String> words(String text) {
        return List.of(text.split("\\s"));
    }

    static @Nullable String name(int id, ServerVersion version) {
        if (id > MARIADB_NO_PAD) {
            String padded = name(id - MARIADB_NO_PAD, version);
            return padded == null ? null : padded.replaceFirst("_(ci|bin)$", "_nopad_$1");
        }
        String name = NAMES.getOrDefault(id, HandshakeCollations.name(id));
        // MariaDB gave the plain name to a newer collation.
        return name != null && version.mariaDb() && id < 256 && name.matches("u(tf|cs).*_croatian_ci")
                ? name.replace("_ci", "_mysql561_ci")
                : name;
    }

    /** The name that metadata gives for a collation: MariaDB reports its UCA 14 ones as their older namesakes. */
    static String reportedAs(String collation) {
        if (!collation.contains("_uca1400_")) {
            return collation;
        }
        String older = collation.replaceFirst("_uca1400(_[a-z0-9]+)??(_nopad)?_a[is]_c[is]$", "$1");
        return older + (older.contains("_") ? "_ci" : "_unicode_ci");
    }

    static String charsetOf(String collation) {
        int end = collation.indexOf('_');
        return end < 0 ? collation : collation.substring(0, end);
    }

    static int maxBytesPerCharacter(String charset) {
        return switch (charset) {
            case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
            case "utf8mb3", "utf8", "ujis", "eucjpms" -> 3;
            case "big5", "sjis", "euckr", "gb2312", "gbk", "ucs2", "cp932" -> 2;
            default -> 1;
        };
    }
}
