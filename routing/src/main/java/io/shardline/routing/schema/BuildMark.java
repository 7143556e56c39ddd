package io.shardline.routing.schema;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a build of a derived table says of itself. It is the table's comment, and so goes wherever the rows go.
 *
 * @param meaning a digest of its SELECT, and of those of the derived tables behind it
 * @param form a digest of all else that calls for a new build when it changes
 */
public record BuildMark(String meaning, String form, boolean complete) {
    private static final Pattern TEXT = Pattern.compile("shardline derived v1 (\\w+) (\\w+) (building|complete)");

    /** Null for any other comment. */
    public static @Nullable BuildMark parse(@Nullable String comment) {
        Matcher parts = TEXT.matcher(comment == null ? "" : comment);
        return parts.matches()
                ? new BuildMark(parts.group(1), parts.group(2), parts.group(3).equals("complete"))
                : null;
    }

    public BuildMark completed() {
        return new BuildMark(meaning, form, true);
    }

    @Override
    public String toString() {
        return "shardline derived v1 " + meaning + " " + form + (complete ? " complete" : " building");
    }
}
