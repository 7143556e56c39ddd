package io.shardline.it.random;

import io.shardline.it.differential.Verdict;
import io.shardline.it.harness.Reply;

/** The first request of an episode that the proxy answered otherwise than the reference. */
record Difference(Exchange exchange, Verdict verdict) {
    /** Alike for differences that may have one cause, and unchanged by shrinking. */
    String kind() {
        String step = exchange.step().getClass().getSimpleName();
        if (verdict instanceof Verdict.Refused refused) {
            String cause = refused.message().replaceAll("'.*'|`[^`]*`|\\b\\w*\\d\\w*\\b", "_");
            return step + " refused with " + refused.code() + ": " + cause.substring(0, Math.min(cause.length(), 160));
        }
        String part = ((Verdict.Wrong) verdict).difference().replaceFirst("(?s)( count)?:.*", "");
        return step + " with wrong " + part
                + (exchange.wanted() instanceof Reply.Failure failure ? ", not " + failure.code() : "");
    }
}
