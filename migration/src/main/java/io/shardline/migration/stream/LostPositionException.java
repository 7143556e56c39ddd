package io.shardline.migration.stream;

import java.sql.SQLException;

/** The log no longer holds all changes since a position: it was purged, or the server is now another node. */
public final class LostPositionException extends SQLException {
    private static final long serialVersionUID = 1L;

    LostPositionException(String server, String reason) {
        super("the binary log of server " + server + " no longer reaches back to where it was last read (" + reason
                + ")");
    }
}
