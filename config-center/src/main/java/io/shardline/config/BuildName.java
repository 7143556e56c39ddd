package io.shardline.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The name of one build of a derived table, such as {@code orders_wide$build3}. Numbers only rise, so a proxy that has
 * missed a swap finds the whole old build or no table.
 */
public record BuildName(String table, int number) {
    static final int HIGHEST = 99_999_999;

    private static final String MARK = "$build";
    private static final Pattern MARKED = Pattern.compile("\\$build([1-9]\\d{0,7})", Pattern.CASE_INSENSITIVE);

    /** Null for any other name. */
    public static @Nullable BuildName parse(String name) {
        int number = numberIn(name);
        String end = MARK + number;
        return number > 0 && name.endsWith(end)
                ? new BuildName(name.substring(0, name.length() - end.length()), number)
                : null;
    }

    /** The number of the build that a logical or physical name belongs to; 0 for none. */
    public static int numberIn(String name) {
        if (name.indexOf('$') < 0) {
            return 0;
        }
        Matcher mark = MARKED.matcher(name);
        return mark.find() ? Integer.parseInt(mark.group(1)) : 0;
    }

    /** A build's name, or that of a physical table of one, as it would be for the derived table itself. */
    public static String without(String name) {
        return MARKED.matcher(name).replaceFirst("");
    }

    @Override
    public String toString() {
        return table + MARK + number;
    }
}
