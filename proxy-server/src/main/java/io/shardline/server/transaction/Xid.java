package io.shardline.server.transaction;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The id of a transaction that spans servers. It is a stored format, {@code sl1-<decider>-<process>-<number>-<thread>}
 * in hexadecimal, and holds all that recovery needs.
 *
 * @param decider a digest of the recorded id of the server that holds the decision row. That id is random, so it also
 *     tells apart clusters that share a server; replicas inherit it, so it outlives a promotion
 * @param process tells this run of this proxy from all others, so that no xid is ever used twice
 * @param deciderThread the proxy's connection to the decider
 */
record Xid(String decider, String process, long number, long deciderThread) {
    private static final int DECIDER_DIGITS = 12;
    private static final Pattern FORMAT =
            Pattern.compile("sl1-([0-9a-f]{12})-([0-9a-f]{16})-([0-9a-f]{1,15})-([0-9a-f]{1,8})");
    private static final String PROCESS = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    private static final AtomicLong COUNTER = new AtomicLong();

    static Xid next(String decider, long deciderThread) {
        return new Xid(decider, PROCESS, COUNTER.incrementAndGet(), deciderThread);
    }

    /** Empty for another program's xid. */
    static Optional<Xid> parse(String text) {
        Matcher parts = FORMAT.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new Xid(
                        parts.group(1),
                        parts.group(2),
                        Long.parseLong(parts.group(3), 16),
                        Long.parseLong(parts.group(4), 16)))
                .filter(xid -> xid.text().equals(text));
    }

    /** How xids name the server with this recorded id. */
    static String digest(String serverId) {
        return Hashing.sha256()
                .hashString(serverId, StandardCharsets.UTF_8)
                .toString()
                .substring(0, DECIDER_DIGITS);
    }

    String text() {
        return "sl1-" + decider + "-" + process + "-" + Long.toHexString(number) + "-"
                + Long.toHexString(deciderThread);
    }

    /**
     * A named lock that a connection holds from its first two-phase commit until it closes. It tells recovery whether
     * the connection is still there, which a thread id cannot: a restarted or promoted server gives that to another.
     */
    String ownerLock(long threadId) {
        return "shardline:" + process + ":" + threadId;
    }
}
