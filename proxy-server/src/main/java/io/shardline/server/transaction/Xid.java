package io.shardline.server.transaction;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The id of a transaction that spans servers. It is a stored format: {@code sl1-<decider>-<process>-<counter>}, in
 * hexadecimal, where the decider is a digest of the name of the server that holds the decision row. Each branch adds
 * the id of its backend connection as the branch qualifier.
 */
record Xid(String text) {
    private static final String PREFIX = "sl1-";
    private static final int DECIDER_DIGITS = 12;
    private static final String PROCESS = processId();
    private static final AtomicLong COUNTER = new AtomicLong();

    static Xid next(String decider) {
        return new Xid(PREFIX + digest(decider) + "-" + PROCESS + "-" + Long.toHexString(COUNTER.incrementAndGet()));
    }

    private static String digest(String server) {
        return Hashing.sha256()
                .hashString(server, StandardCharsets.UTF_8)
                .toString()
                .substring(0, DECIDER_DIGITS);
    }

    private static String processId() {
        byte[] random = new byte[12];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    /** The arguments of an XA statement for the branch on one connection. */
    String ofBranch(long threadId) {
        return "'" + text + "', '" + threadId + "'";
    }
}
