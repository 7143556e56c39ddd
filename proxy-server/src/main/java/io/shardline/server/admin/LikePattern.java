package io.shardline.server.admin;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SQL's LIKE, without regard to case. Unlike a regular expression, it never backtracks past the last {@code %}. */
final class LikePattern {
    private static final int ANY_ONE = -1;
    private static final int ANY_RUN = -2;

    private final int[] pattern;

    LikePattern(String text) {
        int[] given = characters(text);
        IntStream.Builder read = IntStream.builder();
        for (int at = 0; at < given.length; at++) {
            if (given[at] == '\\' && at + 1 < given.length) {
                read.add(given[++at]);
            } else {
                read.add(given[at] == '%' ? ANY_RUN : given[at] == '_' ? ANY_ONE : given[at]);
            }
        }
        pattern = read.build().toArray();
    }

    private static int[] characters(String text) {
        return text.codePoints().map(Character::toLowerCase).toArray();
    }

    boolean matches(@Nullable Object value) {
        if (value == null) {
            return false;
        }
        int[] text = characters(value.toString());
        int next = 0;
        int afterRun = -1;
        int runEnd = 0;
        for (int at = 0; at < text.length; ) {
            if (next < pattern.length && pattern[next] == ANY_RUN) {
                afterRun = ++next;
                runEnd = at;
            } else if (next < pattern.length && (pattern[next] == ANY_ONE || pattern[next] == text[at])) {
                next++;
                at++;
            } else if (afterRun >= 0) {
                next = afterRun;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(pattern, next, pattern.length).allMatch(rest -> rest == ANY_RUN);
    }
}
