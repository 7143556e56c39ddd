package io.shardline.routing.placement;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.shardline.protocol.CharacterSet;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The weight of each character under a key column's collation, learned from a server and stored with the placement.
 * Only collations that weigh a string one character at a time can be described so.
 */
public final class Collation {
    private static final int FORMAT = 1;
    private static final int PLANE = 0x10000;
    private static final int UNKNOWN = 0xFF;

    /** How characters beyond the basic plane are weighed. */
    private enum Beyond {
        /** The character set has none. */
        ABSENT(PLANE),
        /** All weigh as U+10000 does. */
        ALIKE(PLANE + 1),
        /** Each is distinct, and they sort by code point. */
        DISTINCT(PLANE),
        /** Planes 1 and 2 are learned, which hold the emoji and nearly all rare ideographs. */
        LEARNED(3 * PLANE);

        final int learned;

        Beyond(int learned) {
            this.learned = learned;
        }
    }

    private static final Map<String, Beyond> KNOWN = Map.ofEntries(
            Map.entry("utf8mb4_general_ci", Beyond.ALIKE),
            Map.entry("utf8mb4_unicode_ci", Beyond.ALIKE),
            Map.entry("utf8mb4_unicode_520_ci", Beyond.LEARNED),
            Map.entry("utf8mb4_0900_ai_ci", Beyond.LEARNED),
            Map.entry("utf8mb4_bin", Beyond.DISTINCT),
            Map.entry("utf8mb4_0900_bin", Beyond.DISTINCT),
            Map.entry("utf8mb4_nopad_bin", Beyond.DISTINCT),
            Map.entry("utf8mb3_general_ci", Beyond.ABSENT),
            Map.entry("utf8mb3_unicode_ci", Beyond.ABSENT),
            Map.entry("utf8mb3_bin", Beyond.ABSENT),
            Map.entry("latin1_swedish_ci", Beyond.ABSENT),
            Map.entry("latin1_general_ci", Beyond.ABSENT),
            Map.entry("latin1_bin", Beyond.ABSENT),
            Map.entry("ascii_general_ci", Beyond.ABSENT),
            Map.entry("ascii_bin", Beyond.ABSENT),
            Map.entry("gbk_chinese_ci", Beyond.ABSENT),
            Map.entry("gbk_bin", Beyond.ABSENT));

    private final String name;
    private final CharacterSet charset;
    private final Beyond beyond;

    /** For each code point in turn: the length of its weight, or UNKNOWN, and then the weight. */
    private final byte[] table;

    private final int[] offsets;
    private final byte[] space;
    private final String digest;

    private Collation(String name, byte[] table) {
        this.name = name;
        this.charset = charsetOf(name);
        this.beyond = beyond(name);
        this.table = table;
        this.offsets = new int[beyond.learned];
        int at = 0;
        for (int character = 0; character < offsets.length; character++) {
            offsets[character] = at;
            int length = table[at] & 0xFF;
            at += 1 + (length == UNKNOWN ? 0 : length);
        }
        int spaceLength = table[offsets[' ']];
        if (spaceLength <= 0) {
            throw new IllegalArgumentException("No weights were learned for " + name);
        }
        this.space = Arrays.copyOfRange(table, offsets[' '] + 1, offsets[' '] + 1 + spaceLength);
        this.digest = Hashing.sha256().hashBytes(table).toString().substring(0, 16);
    }

    /** Whether a key column may have this collation. */
    public static boolean isSupported(String name) {
        return KNOWN.containsKey(name);
    }

    /** Starts to learn a supported collation. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    private static Beyond beyond(String name) {
        return Objects.requireNonNull(KNOWN.get(name), name);
    }

    private static CharacterSet charsetOf(String name) {
        return Objects.requireNonNull(CharacterSet.named(name), name);
    }

    public String name() {
        return name;
    }

    CharacterSet charset() {
        return charset;
    }

    String digest() {
        return digest;
    }

    boolean padsSpace() {
        return !name.contains("_0900_") && !name.contains("_nopad_");
    }

    Key empty() {
        return new Key.Weights(new byte[0], space);
    }

    /** The key of the first {@code count} characters; null if the weight of one is not known. */
    @Nullable
    Key weigh(int[] characters, int count) {
        byte[] weights = new byte[count * space.length];
        int size = 0;
        for (int index = 0; index < count; index++) {
            int character = beyond == Beyond.ALIKE ? Math.min(characters[index], PLANE) : characters[index];
            byte[] source = table;
            int from = 0;
            int length = UNKNOWN;
            if (character < offsets.length) {
                from = offsets[character] + 1;
                length = table[from - 1] & 0xFF;
            } else if (beyond == Beyond.DISTINCT) {
                source = Character.toString(character).getBytes(StandardCharsets.UTF_8);
                length = source.length;
            }
            if (length == UNKNOWN) {
                return null;
            }
            if (size + length > weights.length) {
                weights = Arrays.copyOf(weights, 2 * (size + length));
            }
            System.arraycopy(source, from, weights, size, length);
            size += length;
        }
        return Key.Weights.trimmed(weights, size, space);
    }

    /** The stored form: deflated, a format number, the name and the table. */
    public byte[] toBytes() {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeByte(FORMAT);
        out.writeUTF(name);
        out.writeInt(table.length);
        out.write(table);
        return drain(new DeflaterInputStream(new ByteArrayInputStream(out.toByteArray())));
    }

    public static Collation fromBytes(byte[] stored) {
        ByteArrayDataInput in =
                ByteStreams.newDataInput(drain(new InflaterInputStream(new ByteArrayInputStream(stored))));
        int format = in.readUnsignedByte();
        if (format != FORMAT) {
            throw new IllegalArgumentException("Collation weights of format " + format + " need a newer Shardline");
        }
        String name = in.readUTF();
        byte[] table = new byte[in.readInt()];
        in.readFully(table);
        return new Collation(name, table);
    }

    private static byte[] drain(InputStream stream) {
        try (stream) {
            return stream.readAllBytes();
        } catch (IOException damaged) {
            throw new UncheckedIOException("The stored collation weights are damaged", damaged);
        }
    }

    /** Collects the rows of {@link #query}. Not thread-safe. */
    public static final class Builder {
        private final String name;
        private final byte[] @Nullable [] weights;

        private Builder(String name) {
            this.name = name;
            this.weights = new byte[beyond(name).learned][];
        }

        /** Gives a code point and its weight in each row. A character that the column cannot hold weighs as '?'. */
        public String query() {
            return "SELECT n, WEIGHT_STRING(CONVERT(CHAR(n USING utf32) USING "
                    + charsetOf(name).sqlName()
                    + ") COLLATE " + name + ") FROM (SELECT p.n * 65536 + h.n * 256 + l.n AS n FROM "
                    + numbers((weights.length + PLANE - 1) / PLANE) + " p, " + numbers(256) + " h, " + numbers(256)
                    + " l) c WHERE n < " + weights.length + " AND n NOT BETWEEN 55296 AND 57343";
        }

        private static String numbers(int count) {
            return IntStream.range(0, count)
                    .mapToObj(number -> "SELECT " + number + " AS n")
                    .collect(Collectors.joining(" UNION ALL ", "(", ")"));
        }

        public void add(int codePoint, byte @Nullable [] weight) {
            weights[codePoint] = weight;
        }

        public Collation build() {
            ByteArrayDataOutput table = ByteStreams.newDataOutput();
            for (byte[] weight : weights) {
                if (weight == null) {
                    table.writeByte(UNKNOWN);
                } else {
                    table.writeByte(weight.length);
                    table.write(weight);
                }
            }
            return new Collation(name, table.toByteArray());
        }
    }
}
