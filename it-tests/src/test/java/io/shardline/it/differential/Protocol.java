package io.shardline.it.differential;

import java.util.List;
import java.util.Locale;

/** How a case's statements travel. */
enum Protocol {
    TEXT,
    /** Prepared as they are written. */
    PREPARED,
    /** Prepared, with literals lifted into parameters. */
    PARAMETERS;

    /** The ways to send a statement, of which the first that the reference can prepare is used. */
    List<Request> requests(String sql, boolean defaultSqlMode) {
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
