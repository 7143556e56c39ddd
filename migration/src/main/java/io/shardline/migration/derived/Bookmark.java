package io.shardline.migration.derived;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.shardline.routing.schema.DerivedTable;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * How far the work on a build has got. It is stored as a flow's checkpoint is, and what came after it is done again.
 *
 * @param basis that of the {@link Plan}
 * @param place where the {@link Tracker} resumes
 * @param sweeping whether the rows beyond {@code sweptTo} have yet to be computed or compared
 * @param sweptTo the end of the last range; empty before the first
 * @param sweptAtMillis when the last pass over all rows began
 */
record Bookmark(String basis, String place, boolean sweeping, List<String> sweptTo, long sweptAtMillis) {
    static final Bookmark NONE = new Bookmark("", "", true, List.of(), 0);

    private static final ObjectMapper JSON = new ObjectMapper();

    static String idOf(DerivedTable table) {
        return "derived:" + table;
    }

    static Bookmark parse(String text) {
        try {
            return JSON.readValue(text, Bookmark.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    String text() {
        return JSON.valueToTree(this).toString();
    }
}
