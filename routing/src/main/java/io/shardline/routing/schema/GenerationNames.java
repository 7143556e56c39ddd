package io.shardline.routing.schema;

import com.google.common.hash.Hashing;
import io.shardline.config.Slice;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The names that resharding gives, such as {@code orders$g3}. No generation is used twice, so a proxy that has missed a
 * cutover finds no table under a name that it knows.
 */
public final class GenerationNames {
    private static final String MARK = "$g";
    private static final Pattern MARKED =
            Pattern.compile(".+\\$g[1-9]\\d{0,17}", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** Leaves room in 64 characters for the {@code _ibfk_123} of a constraint that is named after its table. */
    private static final int LONGEST = 55;

    /** Leaves room in a file name of 255 bytes for a partition's name. */
    private static final int LONGEST_FILE = 180;

    /** Leaves room in 64 characters for the suffix of a retired day. */
    private static final int LONGEST_STEM = 43;

    private static final int DIGEST_LENGTH = 8;

    private GenerationNames() {}

    /** A name that would be too long keeps its start, and a digest of the rest. */
    public static String of(String name, long generation) {
        return of(name, generation, LONGEST);
    }

    /** For a table that is split by date. The mark comes before the suffix, so that later periods share it. */
    public static String ofSlice(String name, long generation) {
        String stem = stem(name);
        return of(stem, generation, LONGEST_STEM) + name.substring(stem.length());
    }

    private static String stem(String name) {
        return Objects.requireNonNullElse(Slice.stem(name), name);
    }

    private static String of(String name, long generation, int longest) {
        String mark = MARK + generation;
        if (fits(name + mark, longest)) {
            return name + mark;
        }
        String end = "_"
                + Hashing.sha256()
                        .hashString(name, StandardCharsets.UTF_8)
                        .toString()
                        .substring(0, DIGEST_LENGTH) + mark;
        String start = name;
        while (!fits(start + end, longest)) {
            start = start.substring(0, start.length() - 1);
        }
        return start + end;
    }

    /** In a file name, a server spells any other character as up to five. */
    private static boolean fits(String name, int longest) {
        return name.length() <= longest
                && name.chars()
                                .map(c -> c == '_' || (c < 128 && Character.isLetterOrDigit(c)) ? 1 : 5)
                                .sum()
                        <= LONGEST_FILE;
    }

    public static boolean isMarked(String name) {
        return name.indexOf('$') > 0 && MARKED.matcher(stem(name)).matches();
    }

    /** 0 for a name without one. */
    public static long generationOf(String name) {
        String stem = stem(name);
        return isMarked(name) ? Long.parseLong(stem.substring(stem.lastIndexOf('$') + MARK.length())) : 0;
    }
}
