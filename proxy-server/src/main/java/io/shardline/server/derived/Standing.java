package io.shardline.server.derived;

import io.shardline.catalog.derived.Status;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.Reading;
import io.shardline.routing.schema.DerivedTable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How far a derived table can be trusted.
 *
 * @param age how far its rows may be behind its sources; until it has any, how long this proxy has waited for them
 */
public record Standing(DerivedTable table, Reading reading, Status status, Duration age) {
    public Duration allowedAge() {
        return table.rule().refresh().allowedAge();
    }

    public boolean hasFailed() {
        return reading instanceof Reading.Refused || (reading instanceof Definition && status.error() != null);
    }

    public String state() {
        DerivedTable.Build serving = table.serving();
        if (hasFailed()) {
            return "failed";
        } else if (!(reading instanceof Definition definition)) {
            return "waiting";
        } else if (serving == null) {
            return "building";
        } else if (!definition.describes(serving)) {
            return "rebuilding";
        }
        return age.compareTo(allowedAge()) > 0 ? "stale" : "ready";
    }

    /** Why it has failed, or waits. */
    public @Nullable String detail() {
        return reading instanceof Reading.Refused refused
                ? refused.reason()
                : reading instanceof Reading.Waiting waiting ? waiting.reason() : status.error();
    }
}
