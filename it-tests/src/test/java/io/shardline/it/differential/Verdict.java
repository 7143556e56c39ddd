package io.shardline.it.differential;

/** How the proxy's answer relates to the reference's. */
public sealed interface Verdict {
    Verdict SAME = new Same();

    record Same() implements Verdict {}

    /** The proxy gave an error that the reference did not. */
    record Refused(int code, String message) implements Verdict {}

    /** The proxy succeeded with another answer. */
    record Wrong(String difference) implements Verdict {}
}
