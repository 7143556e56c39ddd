package io.shardline.it.random;

import io.shardline.it.differential.Comparison;
import io.shardline.it.differential.Request;
import io.shardline.it.differential.Verdict;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.WireClient;
import java.io.IOException;
import java.util.regex.Pattern;

/** A request that a step led to, and the reference's reply. */
record Exchange(Episode.Step step, Request request, Reply wanted) {
    private static final Pattern JOINS = Pattern.compile("JOIN |\\(SELECT |FROM \\w+( \\w+)?, ");
    private static final String NOTHING_MATCHED = "Rows matched: 0  Changed: 0.*";

    Exchange repeat(WireClient reference) throws IOException {
        return new Exchange(step, request, request.send(reference));
    }

    Verdict judge(Reply got) {
        Verdict verdict = Comparison.judge(got, wanted, step instanceof Episode.Read read && read.ordered());
        if (verdict.equals(Verdict.SAME)
                && got instanceof Reply.Ok ok
                && wanted instanceof Reply.Ok expected
                && !remarks(ok).equals(remarks(expected))) {
            return new Verdict.Wrong("remarks: " + remarks(ok) + ", but the reference gives " + remarks(expected));
        }
        return verdict;
    }

    /**
     * Less what IGNORE INDEX can change. An UPDATE has no text at all if an index shows that no row can match, and a
     * join warns of a value that does not fit the index in which it looks it up.
     */
    private String remarks(Reply.Ok ok) {
        boolean joins = JOINS.matcher(step.sql()).find();
        String info =
                ok.info().replaceFirst(" *Warnings: \\d+", joins ? "" : "$0").replaceFirst(NOTHING_MATCHED, "");
        return (joins ? "" : ok.warnings() + " warnings, ") + '"' + info + '"';
    }
}
