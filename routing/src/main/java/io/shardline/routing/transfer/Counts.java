package io.shardline.routing.transfer;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text of a write's reply. In every language it has three counts, of which the last is the warnings. */
public final class Counts {
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    private Counts() {}

    /** All are 0 where there is no text. */
    public static long[] of(String info) {
        long[] counts = new long[3];
        Matcher number = NUMBER.matcher(info);
        for (int i = 0; i < counts.length && number.find(); i++) {
            counts[i] = Long.parseLong(number.group());
        }
        return counts;
    }

    /** A text with other counts in it. */
    public static String replace(String info, long... counts) {
        StringBuilder text = new StringBuilder();
        Matcher number = NUMBER.matcher(info);
        for (int i = 0; i < counts.length && number.find(); i++) {
            number.appendReplacement(text, Long.toString(counts[i]));
        }
        return number.appendTail(text).toString();
    }

    public static String ofInsert(long records, long duplicates, long warnings) {
        return "Records: " + records + "  Duplicates: " + duplicates + "  Warnings: " + warnings;
    }

    public static String ofUpdate(long matched, long changed, long warnings) {
        return "Rows matched: " + matched + "  Changed: " + changed + "  Warnings: " + warnings;
    }
}
