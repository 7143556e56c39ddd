package io.shardline.routing.merge;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Orders the {@code WEIGHT_STRING}s of one collation. Under PAD SPACE the shorter weight counts as extended by the
 * weight of a space, so 'a' equals 'a ' and sorts after 'a&lt;TAB&gt;'. That rule fails for padded multi-level
 * collations, and MariaDB's simple NO PAD collations sort trailing NULs differently from their weights, so only the
 * families listed here are accepted.
 */
public final class WeightOrder {
    static final WeightOrder BYTES = new WeightOrder(new byte[0]);

    private static final String UNICODE = "(utf8|utf8mb3|utf8mb4|ucs2|utf16|utf16le|utf32)_";
    private static final String LANGUAGES = "unicode|croatian|czech|danish|esperanto|estonian|german2|hungarian"
            + "|icelandic|latvian|lithuanian|persian|polish|roman|romanian|sinhala|slovak|slovenian|spanish|spanish2"
            + "|swedish|turkish|vietnamese";
    private static final String LEGACY = "(armscii8|ascii|big5|cp850|cp852|cp866|cp932|cp1250|cp1251|cp1256|cp1257|dec8"
            + "|eucjpms|euckr|gb2312|gbk|geostd8|greek|hebrew|hp8|keybcs2|koi8r|koi8u|latin1|latin2|latin5|macce"
            + "|macroman|sjis|swe7|ujis)_";

    private static final List<Family> FAMILIES = List.of(
            new Family("", "binary|utf8mb4_(\\w+_)?0900_(ai_ci|as_ci|as_cs|bin)"),
            new Family("", UNICODE + "(unicode(_520)?_nopad_ci|uca1400_nopad_(ai_ci|as_ci|as_cs))"),
            new Family("0020", UNICODE + "general(_mysql500)?_ci|(utf8|utf8mb3|ucs2)_bin"),
            new Family("000020", "(utf8mb4|utf16|utf16le|utf32)_bin"),
            new Family("0209", UNICODE + "((" + LANGUAGES + ")_ci|uca1400_((" + LANGUAGES + ")_)?ai_ci)"),
            new Family("020a", UNICODE + "unicode_520_ci"),
            new Family("20", LEGACY + "(bin|general_cs|[a-z0-9]+_ci)"));

    /** Names come from the servers, so there are a few hundred at most. */
    private static final Map<String, Optional<WeightOrder>> BY_COLLATION = new ConcurrentHashMap<>();

    private record Family(WeightOrder order, Pattern names) {
        Family(String spaceWeight, String names) {
            this(new WeightOrder(HexFormat.of().parseHex(spaceWeight)), Pattern.compile(names));
        }
    }

    /** The weight of a space; empty under NO PAD. */
    private final byte[] pad;

    private WeightOrder(byte[] pad) {
        this.pad = pad;
    }

    /** Whether strings of this collation can be merged. */
    public static boolean supports(String collation) {
        return of(collation).isPresent();
    }

    static Optional<WeightOrder> of(String collation) {
        return BY_COLLATION.computeIfAbsent(
                collation,
                name -> FAMILIES.stream()
                        .filter(family -> family.names.matcher(name).matches())
                        .map(Family::order)
                        .findFirst());
    }

    int compare(Row left, Row right, int column) {
        byte[] a = left.bytes();
        byte[] b = right.bytes();
        int aStart = left.start(column);
        int bStart = right.start(column);
        int aEnd = left.end(column);
        int bEnd = right.end(column);
        int common = Arrays.mismatch(a, aStart, aEnd, b, bStart, bEnd);
        if (common < 0) {
            return 0;
        }
        if (aStart + common == aEnd) {
            return -compareWithPadding(b, bStart + common, bEnd);
        }
        if (bStart + common == bEnd) {
            return compareWithPadding(a, aStart + common, aEnd);
        }
        return Byte.compareUnsigned(a[aStart + common], b[bStart + common]);
    }

    private int compareWithPadding(byte[] weight, int from, int end) {
        if (pad.length == 0) {
            return 1;
        }
        for (int at = from; at < end; at++) {
            int order = Byte.compareUnsigned(weight[at], pad[(at - from) % pad.length]);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
