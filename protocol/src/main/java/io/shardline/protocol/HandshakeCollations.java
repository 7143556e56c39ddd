package io.shardline.protocol;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The collations that a handshake can name by number, for each {@link CharacterSet}. */
public final class HandshakeCollations {
    /** utf8mb4_0900_ai_ci, which every MySQL 8 driver asks for and MariaDB 10 lacks. */
    public static final int MYSQL_8_DEFAULT = 255;

    private static final String NUMBERED = """
            1 big5_chinese_ci 2 latin2_czech_cs 5 latin1_german1_ci 7 koi8r_general_ci 8 latin1_swedish_ci
            9 latin2_general_ci 11 ascii_general_ci 12 ujis_japanese_ci 13 sjis_japanese_ci 14 cp1251_bulgarian_ci
            15 latin1_danish_ci 19 euckr_korean_ci 21 latin2_hungarian_ci 23 cp1251_ukrainian_ci 24 gb2312_chinese_ci
            26 cp1250_general_ci 27 latin2_croatian_ci 28 gbk_chinese_ci 31 latin1_german2_ci 33 utf8mb3_general_ci
            34 cp1250_czech_cs 44 cp1250_croatian_ci 45 utf8mb4_general_ci 46 utf8mb4_bin 47 latin1_bin
            48 latin1_general_ci 49 latin1_general_cs 50 cp1251_bin 51 cp1251_general_ci 52 cp1251_general_cs
            63 binary 65 ascii_bin 66 cp1250_bin 74 koi8r_bin 77 latin2_bin 83 utf8mb3_bin 84 big5_bin 85 euckr_bin
            86 gb2312_bin 87 gbk_bin 88 sjis_bin 91 ujis_bin 94 latin1_spanish_ci 95 cp932_japanese_ci 96 cp932_bin
            99 cp1250_polish_ci 248 gb18030_chinese_ci 249 gb18030_bin 255 utf8mb4_0900_ai_ci""";

    /** Numbered in this order from 192 for utf8mb3, and from 224 for utf8mb4. */
    private static final List<String> UNICODE_TAILORINGS = List.of("""
            unicode icelandic latvian romanian slovenian polish estonian spanish swedish turkish czech danish lithuanian
            slovak spanish2 roman persian esperanto hungarian sinhala german2 croatian unicode_520 vietnamese""".split("\\s"));

    private static final Map<Integer, String> NAMES = new HashMap<>();

    static {
        List<String> words = List.of(NUMBERED.split("\\s"));
        for (int i = 0; i < words.size(); i += 2) {
            NAMES.put(Integer.valueOf(words.get(i)), words.get(i + 1));
        }
        for (int i = 0; i < UNICODE_TAILORINGS.size(); i++) {
            NAMES.put(192 + i, "utf8mb3_" + UNICODE_TAILORINGS.get(i) + "_ci");
            NAMES.put(224 + i, "utf8mb4_" + UNICODE_TAILORINGS.get(i) + "_ci");
        }
    }

    private HandshakeCollations() {}

    public static @Nullable String name(int id) {
        return NAMES.get(id);
    }
}
