package io.shardline.it.random;

import io.shardline.it.differential.Comparison;
import io.shardline.it.differential.Request;
import io.shardline.it.differential.Verdict;
import io.shardline.it.harness.Reply;

/** A request that a step led to, and the reference's reply. */
record Exchange(Episode.Step step, Request request, Reply wanted) {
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

    private static String remarks(Reply.Ok ok) {
        return ok.warnings() + " warnings, \"" + ok.info() + "\"";
    }
}
