package io.shardline.protocol;

import java.nio.charset.Charset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The character sets in which a client may talk to the proxy. In all of them, ASCII stands for itself. */
public enum CharacterSet {
    UTF8MB4("UTF-8", 45),
    UTF8MB3("UTF-8", 33),
    /** MySQL's latin1 is Windows-1252. */
    LATIN1("windows-1252", 8),
    LATIN2("ISO-8859-2", 9),
    CP1250("windows-1250", 26),
    CP1251("windows-1251", 51),
    KOI8R("KOI8-R", 7),
    ASCII("US-ASCII", 11),
    /** Names and messages pass unconverted, and the server keeps those in UTF-8. */
    BINARY("UTF-8", 63),
    GBK("GBK", 28),
    GB2312("GB2312", 24),
    GB18030("GB18030", 248),
    BIG5("Big5", 1),
    SJIS("Shift_JIS", 13),
    CP932("windows-31j", 95),
    UJIS("EUC-JP", 12),
    EUCKR("EUC-KR", 19);

    private final String javaName;
    private final int defaultCollationId;

    @SuppressWarnings("ImmutableEnumChecker") // A cache of a constant.
    private @Nullable Charset java;

    CharacterSet(String javaName, int defaultCollationId) {
        this.javaName = javaName;
        this.defaultCollationId = defaultCollationId;
    }

    /** Finds a character set by its name, or by the name of one of its collations. */
    public static @Nullable CharacterSet named(String name) {
        String wanted = name.split("_", 2)[0].toUpperCase(Locale.ROOT);
        for (CharacterSet candidate : values()) {
            if (candidate.name().equals(wanted)) {
                return candidate;
            }
        }
        return wanted.equals("UTF8") ? UTF8MB3 : null;
    }

    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Charset java() {
        // Loaded on first use, since the East Asian tables are large. A race only repeats the lookup.
        Charset charset = java;
        if (charset == null) {
            charset = Charset.forName(javaName);
            java = charset;
        }
        return charset;
    }

    public int defaultCollationId() {
        return defaultCollationId;
    }

    public boolean isUtf8() {
        return this == UTF8MB4 || this == UTF8MB3;
    }

    public boolean isSingleByte() {
        return switch (this) {
            case LATIN1, LATIN2, CP1250, CP1251, KOI8R, ASCII, BINARY -> true;
            default -> false;
        };
    }

    /**
     * Whether the server reads the two bytes at {@code at} as one character, in the character sets where the second
     * byte may look like a backslash or a backtick.
     */
    public boolean isPairAt(byte[] text, int at) {
        if (text[at] >= 0 || at + 1 >= text.length) {
            return false;
        }
        int lead = text[at] & 0xFF;
        int trail = text[at + 1] & 0xFF;
        boolean asciiTrail = trail >= 0x40 && trail <= 0x7E;
        return switch (this) {
            case GBK, GB18030 -> lead >= 0x81 && lead <= 0xFE && (asciiTrail || (trail >= 0x80 && trail <= 0xFE));
            case BIG5 -> lead >= 0xA1 && lead <= 0xF9 && (asciiTrail || (trail >= 0xA1 && trail <= 0xFE));
            case SJIS, CP932 ->
                ((lead >= 0x81 && lead <= 0x9F) || (lead >= 0xE0 && lead <= 0xFC))
                        && (asciiTrail || (trail >= 0x80 && trail <= 0xFC));
            default -> false;
        };
    }
}
