package io.shardline.routing.mergeplan;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.merge.Pipeline;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.rewrite.Execution;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** The shard statement and the merge for one shape, complete but for the values of its LIMIT. */
final class ScatterPlan implements MergePlan {
    private static final int ABSENT = io.shardline.routing.model.Limit.ABSENT;

    private final Fragment body;
    private final Span locking;
    private final int offsetToken;
    private final int countToken;
    private final boolean pushesLimit;
    private final Pipeline pipeline;

    ScatterPlan(Query.Select select, Tokens tokens, Pushdown pushdown, OptionalInt visible, List<Fragment> hidden) {
        var limit = select.limit();
        this.body = body(select, tokens, pushdown.shard(), hidden);
        this.locking = select.locking();
        this.offsetToken = limit == null ? ABSENT : limit.offset();
        this.countToken = limit == null ? ABSENT : limit.count();
        this.pushesLimit = pushdown.shard().limit();
        this.pipeline = new Pipeline(pushdown.mergeOrder(), pushdown.steps(), visible, hidden.size());
    }

    @Override
    public BoundMerge bind(Execution execution) {
        long sessionLimit = execution.session().selectLimit();
        Limit limit = countToken != ABSENT
                ? new Limit(offsetToken == ABSENT ? 0 : read(execution, offsetToken), read(execution, countToken))
                : sessionLimit < 0 ? Limit.NONE : new Limit(0, sessionLimit);
        long shardRows = pushesLimit || limit.count() == 0 ? limit.reach() : Long.MAX_VALUE;
        // The shards run under the session's sql_select_limit too, which only a LIMIT overrides.
        String limitClause = shardRows == Long.MAX_VALUE && sessionLimit < 0 ? "" : " LIMIT " + shardRows;
        return new BoundMerge(pipeline.bind(limit, execution.session().divPrecisionIncrement()), sql -> {
            body.write(sql);
            sql.text(limitClause);
            if (!locking.isEmpty()) {
                sql.text(" ").copy(locking);
            }
        });
    }

    private static long read(Execution execution, int plannedToken) {
        Tokens tokens = execution.tokens();
        int token = execution.token(plannedToken);
        String digits = tokens.source(token, token + 1);
        if (tokens.kind(token) != TokenKind.INTEGER) {
            throw ErrorCode.SYNTAX.exception(digits);
        }
        try {
            long value = Long.parseUnsignedLong(digits);
            return value < 0 ? Long.MAX_VALUE : value;
        } catch (NumberFormatException e) {
            throw ErrorCode.SYNTAX.exception(digits);
        }
    }

    private static Fragment body(Query.Select select, Tokens tokens, Pushdown.Clauses clauses, List<Fragment> hidden) {
        List<Fragment> items = new ArrayList<>();
        select.items().forEach(item -> items.add(sql -> sql.item(item)));
        for (int i = 0; i < hidden.size(); i++) {
            items.add(hidden.get(i).between("", " AS _shardline_" + (i + 1)));
        }
        List<Fragment> parts = new ArrayList<>();
        Span head = select.head();
        for (Span piece : select.distinct() && !clauses.distinct() ? withoutDistinct(head, tokens) : List.of(head)) {
            addSpan(parts, piece);
        }
        addList(parts, "", items);
        addSpan(parts, select.source());
        addList(parts, "GROUP BY ", clauses.groupBy());
        Fragment having = clauses.having();
        addList(parts, "HAVING ", having == null ? List.of() : List.of(having));
        addSpan(parts, select.windows());
        addList(parts, "ORDER BY ", clauses.orderBy());
        return Fragment.join(" ", parts);
    }

    private static List<Span> withoutDistinct(Span head, Tokens tokens) {
        List<Span> pieces = new ArrayList<>();
        int end = head.to();
        for (int i = end - 1; !tokens.is(i, "SELECT"); i--) {
            if (tokens.is(i, "DISTINCT") || tokens.is(i, "DISTINCTROW")) {
                pieces.add(0, new Span(i + 1, end));
                end = i;
            }
        }
        pieces.add(0, new Span(head.from(), end));
        return pieces;
    }

    private static void addSpan(List<Fragment> parts, Span span) {
        if (!span.isEmpty()) {
            parts.add(Fragment.copy(span));
        }
    }

    private static void addList(List<Fragment> parts, String keyword, List<Fragment> items) {
        if (!items.isEmpty()) {
            parts.add(Fragment.join(", ", items).between(keyword, ""));
        }
    }
}
