package io.shardline.config;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The wording of messages about a word that the operator typed. */
final class Spelling {
    private static final int LONGEST_SHOWN = 80;
    private static final int MOST_LISTED = 12;

    /** A missing comma or space runs a password into the word before it; a pasted URL holds one too. */
    private static final Pattern PASSWORD = Pattern.compile("(?i)(password|passwd|pwd)[\"']?[\\s:=]|://");

    private Spelling() {}

    static String quote(String text) {
        return "'" + printable(text) + "'";
    }

    /** Short and on one line, with characters that cannot be seen spelled out. */
    static String printable(String text) {
        Matcher password = PASSWORD.matcher(text);
        int end = Math.min(LONGEST_SHOWN, password.find() ? password.end() : text.length());
        return visible(end < text.length() ? text.substring(0, end) + "..." : text);
    }

    static String visible(String text) {
        return Names.INVISIBLE
                .matcher(text)
                .replaceAll(match -> String.format("<U+%04X>", match.group().codePointAt(0)));
    }

    /** What follows "unknown x": the nearest known word, or else the known ones. */
    static String advice(String typed, Collection<String> known) {
        if (known.isEmpty()) {
            return "; define it first";
        }
        String word = printable(typed).toLowerCase(Locale.ROOT);
        Function<String, Integer> distance = candidate -> distance(word, candidate.toLowerCase(Locale.ROOT));
        String nearest = Collections.min(known, Comparator.comparing(distance));
        if (distance.apply(nearest) <= (word.length() + 1) / 3 && word.length() > 2) {
            return "; did you mean '" + nearest + "'?";
        }
        return "; expected one of: " + known.stream().limit(MOST_LISTED).collect(Collectors.joining(", "))
                + (known.size() > MOST_LISTED ? ", ..." : "");
    }

    /** Levenshtein's. */
    private static int distance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
