package io.shardline.server.metrics;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A prepared branch that has outlived a round of recovery.
 *
 * @param xid as an XA statement takes it
 * @param age since this proxy first saw it
 * @param obstacle what keeps recovery from ending it, if anything is known to
 */
public record UnresolvedBranch(
        String server, String xid, Duration age, @Nullable String obstacle) {}
