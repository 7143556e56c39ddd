package io.shardline.server.client;

import com.google.common.primitives.Longs;
import io.shardline.server.session.Session;
import org.jspecify.annotations.Nullable;

/** Counts the seconds for which a client has made no progress, against the limit for what it should be doing. */
final class Timeouts {
    private static final int LOGIN_SECONDS = 10;
    private static final int DEFAULT_NET_READ_TIMEOUT = 30;

    private long seconds;
    private long lastProgress;

    void reset() {
        seconds = 0;
    }

    /**
     * Counts one second, and returns whether the client's time is up.
     *
     * @param session null until it has logged in
     */
    boolean tick(@Nullable Session session, boolean busy, boolean awaitsFile, ClientWriter writer) {
        if (session == null) {
            return ++seconds > LOGIN_SECONDS;
        }
        if (awaitsFile) {
            Long limit = Longs.tryParse(session.settings().text("net_read_timeout"));
            return ++seconds > (limit == null ? DEFAULT_NET_READ_TIMEOUT : limit);
        }
        boolean behind = !writer.isReady();
        long progress = writer.progress();
        if (progress != lastProgress || (busy && !behind)) {
            lastProgress = progress;
            reset();
        }
        return ++seconds > (behind ? session.netWriteTimeoutSeconds() : session.waitTimeoutSeconds());
    }
}
