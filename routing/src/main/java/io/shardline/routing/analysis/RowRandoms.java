package io.shardline.routing.analysis;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.model.Expression;
import io.shardline.routing.rewrite.Edit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Makes RAND() and UUID() give a row the same value in every copy of a broadcast table, in whatever order a server reads
 * the rows: each becomes a hash of the row's key, of its own place in the statement and of the execution's salt.
 */
final class RowRandoms {
    /** Thirteen hexadecimal digits are the 52 bits of a double's fraction. */
    private static final String RAND = " (CONV(LEFT(%s, 13), 16, 10) / 4503599627370496e0)";

    /** Thirty hexadecimal digits, laid out as a UUID of version 4. */
    private static final String UUID =
            " INSERT(INSERT(INSERT(INSERT(LEFT(%s, 30), 9, 0, '-'), 14, 0, '-4'), 19, 0, '-8'), 24, 0, '-')";

    private RowRandoms() {}

    /** The edits for the outermost block of an UPDATE or DELETE; none unless it has one table, with a row key. */
    static List<Edit> edits(Analysis analysis) {
        List<Source> sources = analysis.top.relation().sources();
        TableUse use = sources.size() == 1 ? sources.get(0).use() : null;
        List<Edit> edits = new ArrayList<>();
        if (use == null || use.rowKeys().isEmpty()) {
            return edits;
        }
        String key = use.rowKeys().get(0).stream()
                .map(column -> "HEX(CAST(" + SqlText.quoteName(column.name()) + " AS BINARY))")
                .collect(Collectors.joining(", "));
        for (Expression.Call call : analysis.top.calls()) {
            if ((call.name().equals("RAND") || call.name().equals("UUID"))
                    && call.span().length() == 3) {
                String form = call.name().equals("RAND") ? RAND : UUID;
                int hash = form.indexOf("%s");
                edits.add(new Edit.Salted(
                        call.span(),
                        form.substring(0, hash) + "SHA2(CONCAT_WS(',', '",
                        "', " + edits.size() + ", " + key + "), 256)" + form.substring(hash + 2)));
            }
        }
        return edits;
    }
}
