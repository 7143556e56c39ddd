package io.shardline.routing.placement;

import io.shardline.protocol.CharacterSet;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns bytes into code points, where Java and the server are sure to agree on them. */
final class Characters {
    private Characters() {}

    static boolean isAscii(byte[] bytes) {
        for (byte each : bytes) {
            if (each < 0) {
                return false;
            }
        }
        return true;
    }

    /** Null if the bytes are malformed, or hold a character that the server's tables may map otherwise. */
    static int @Nullable [] decode(byte[] bytes, CharacterSet charset) {
        if (isAscii(bytes)) {
            int[] characters = new int[bytes.length];
            for (int at = 0; at < bytes.length; at++) {
                characters[at] = bytes[at];
            }
            return characters;
        }
        try {
            int[] characters = charset.java()
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .codePoints()
                    .toArray();
            return Arrays.stream(characters).allMatch(each -> isCertain(each, charset)) ? characters : null;
        } catch (CharacterCodingException malformed) {
            return null;
        }
    }

    private static boolean isCertain(int character, CharacterSet charset) {
        return switch (charset) {
            case UTF8MB4, LATIN1, LATIN2, CP1250, CP1251, KOI8R -> true;
            case UTF8MB3 -> Character.isBmpCodePoint(character);
            // Vendors' tables differ in punctuation and private characters, not in the unified ideographs.
            case GBK, GB2312, GB18030 -> character < 0x80 || (character >= 0x4E00 && character <= 0x9FA5);
            case ASCII, BINARY, BIG5, SJIS, CP932, UJIS, EUCKR -> false;
        };
    }
}
