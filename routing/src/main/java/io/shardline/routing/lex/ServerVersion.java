package io.shardline.routing.lex;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A backend's product and version.
 *
 * @param number the version as executable comments write it: 101119 for 10.11.19
 */
public record ServerVersion(boolean mariaDb, int number) {
    private static final Pattern FORM = Pattern.compile("(?:5\\.5\\.5-)?(\\d+)\\.(\\d+)\\.(\\d+)");

    /** Parses {@code @@version}, or the version in a greeting. */
    public static ServerVersion parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.lookingAt()) {
            throw new IllegalArgumentException("Not a server version: " + text);
        }
        return new ServerVersion(
                text.contains("MariaDB"),
                Integer.parseInt(parts.group(1)) * 10_000
                        + Integer.parseInt(parts.group(2)) * 100
                        + Integer.parseInt(parts.group(3)));
    }
}
