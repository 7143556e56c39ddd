package io.shardline.server.session;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;

/** Bounds what a session's prepared statements keep in the proxy, those of the protocol and of SQL together. */
public final class PreparedMemory {
    private static final int MAX_STATEMENTS = 16_382;
    private static final long MAX_BYTES =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);
    private static final int BYTES_PER_TOKEN = 24;
    private static final int BYTES_PER_COLUMN = 200;

    private int statements;
    private long bytes;
    private long longDataBytes;

    /** Counts a statement or refuses it. Returns its size, for {@link #remove}. */
    public long add(Tokens statement, int columns) {
        long size = statement.text().length
                + (long) BYTES_PER_TOKEN * statement.count()
                + (long) BYTES_PER_COLUMN * columns;
        if (statements == MAX_STATEMENTS) {
            throw ErrorCode.TOO_MANY_STATEMENTS.exception(MAX_STATEMENTS);
        }
        if (bytes + size > MAX_BYTES) {
            throw ErrorCode.SESSION_FULL.exception((MAX_BYTES >> 20) + " MB of prepared statements");
        }
        statements++;
        bytes += size;
        return size;
    }

    public void remove(long size) {
        statements--;
        bytes -= size;
    }

    /** Counts parameter values that are sent ahead, unless those of all statements would then exceed the limit. */
    public boolean addLongData(long size, long limit) {
        boolean fits = longDataBytes + size <= limit;
        longDataBytes += fits ? size : 0;
        return fits;
    }

    public void removeLongData(long size) {
        longDataBytes -= size;
    }
}
