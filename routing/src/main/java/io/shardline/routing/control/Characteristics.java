package io.shardline.routing.control;

import org.jspecify.annotations.Nullable;

/** What SET TRANSACTION and START TRANSACTION say about a transaction; null where they are silent. */
public record Characteristics(
        @Nullable Isolation isolation, @Nullable Boolean readOnly) {
    public static final Characteristics NONE = new Characteristics(null, null);

    public Characteristics orElse(Characteristics fallback) {
        return new Characteristics(
                isolation != null ? isolation : fallback.isolation, readOnly != null ? readOnly : fallback.readOnly);
    }

    public boolean isReadOnly() {
        return readOnly != null && readOnly;
    }
}
