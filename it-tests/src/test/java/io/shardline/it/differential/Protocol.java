package io.shardline.it.differential;

import io.shardline.it.harness.Reply;
import io.shardline.it.harness.WireClient;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/** How a case's statements travel. */
public enum Protocol {
    TEXT,
    /** Prepared as they are written. */
    PREPARED,
    /** Prepared, with literals lifted into parameters. */
    PARAMETERS;

    private static final int NOT_PREPARABLE = 1295;
    private static final int SYNTAX_ERROR = 1064;

    public record Sent(Request request, Reply reply) {}

    /**
     * Sends a statement to the reference in this way, or in the next simpler one that it takes.
     *
     * @param meantToFail a syntax error is then the answer, and not the fault of a misplaced parameter
     */
    public Sent send(String sql, boolean defaultSqlMode, boolean meantToFail, WireClient reference) throws IOException {
        for (Iterator<Request> ways = requests(sql, defaultSqlMode).iterator(); ; ) {
            Request request = ways.next();
            Reply reply = request.send(reference);
            boolean needsSimpler = reply instanceof Reply.Failure failure
                    && (failure.code() == NOT_PREPARABLE || (failure.code() == SYNTAX_ERROR && !meantToFail));
            if (!needsSimpler || !ways.hasNext()) {
                return new Sent(request, reply);
            }
        }
    }

    private List<Request> requests(String sql, boolean defaultSqlMode) {
        Request text = new Request.Text(sql);
        Request prepared = new Request.Prepared(sql, List.of());
        if (this == PARAMETERS && defaultSqlMode) {
            return List.of(ParameterLifter.lift(sql), prepared, text);
        }
        return this == TEXT ? List.of(text) : List.of(prepared, text);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
