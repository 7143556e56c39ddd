package io.shardline.server.id;

import java.util.concurrent.ThreadLocalRandom;

/**
 * The state of one table's sequence that all proxies share.
 *
 * @param next the first id that no proxy has been granted
 * @param epoch changes to cancel every block granted so far
 * @param generation changes when the sequence starts again from 1
 * @param issuer who may be issuing ids in this epoch: {@link #NOBODY}, one proxy, or {@link #SEVERAL}
 * @param quietAt when, by the server's clock, every proxy will have noticed that its blocks were cancelled
 */
record SequenceRow(long next, long epoch, long generation, String issuer, long quietAt) {
    static final String NOBODY = "";
    static final String SEVERAL = "*";

    /** A proxy issues from its blocks for this long after it last saw that their epoch stands. */
    static final long TRUST_MILLIS = 250;

    /** Twice as long, so that inserts with the last ids of a cancelled block have arrived too. */
    static final long QUIET_MILLIS = 2 * TRUST_MILLIS;

    static SequenceRow initial() {
        return new SequenceRow(1, token(), token(), NOBODY, 0);
    }

    SequenceRow restarted(long nowMillis) {
        return new SequenceRow(1, token(), token(), NOBODY, nowMillis + QUIET_MILLIS);
    }

    /** Cancels the blocks of all but {@code proxy}, since an id up to {@code highest} may lie in any of them. */
    SequenceRow fenced(String proxy, long highest, long nowMillis) {
        boolean othersIssue = !issuer.equals(NOBODY) && !issuer.equals(proxy);
        return new SequenceRow(
                Math.max(next, highest + 1),
                token(),
                generation,
                othersIssue ? NOBODY : issuer,
                othersIssue ? nowMillis + QUIET_MILLIS : quietAt);
    }

    SequenceRow issuedBy(String proxy) {
        return withIssuer(issuer.equals(NOBODY) || issuer.equals(proxy) ? proxy : SEVERAL);
    }

    SequenceRow leftBy(String proxy) {
        return withIssuer(issuer.equals(proxy) ? NOBODY : issuer);
    }

    private SequenceRow withIssuer(String newIssuer) {
        return new SequenceRow(next, epoch, generation, newIssuer, quietAt);
    }

    SequenceRow withNext(long newNext) {
        return new SequenceRow(newNext, epoch, generation, issuer, quietAt);
    }

    boolean listsIssuer(String proxy) {
        return issuer.equals(proxy) || issuer.equals(SEVERAL);
    }

    /** Capped, in case the server's clock has stepped back. */
    long millisUntilQuiet(long nowMillis) {
        return Math.max(0, Math.min(QUIET_MILLIS, quietAt - nowMillis));
    }

    /** Random rather than counted, so that a row which is lost and made again never repeats one. */
    private static long token() {
        return ThreadLocalRandom.current().nextLong();
    }
}
