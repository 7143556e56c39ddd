package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Limit;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.rewrite.SqlBuffer;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The SELECT, on logical tables, that locks and reads the rows that an UPDATE or DELETE will change. Statements of one
 * shape give queries of one shape, so it is planned once, like any other query. Immutable.
 */
public final class LockQuery {
    /** The proxy holds the key and the indexed values of each row. */
    public static final int MAX_ROWS = 100_000;

    private final Statement.Selection selection;
    private final @Nullable Limit limit;
    private final String selectList;

    /** The closing parentheses of subqueries. A write reads their latest rows; a SELECT does so only if it locks. */
    private final BitSet subqueryEnds = new BitSet();

    LockQuery(Statement.Change statement, List<KeyedTable> tables, Tokens tokens) {
        this.selection = statement.selection();
        this.limit = statement.query().limit();
        this.selectList = tables.stream()
                .map(table -> table.columns().selectList(table.qualifier()))
                .collect(Collectors.joining(", "));
        for (Span span : List.of(selection.tables(), selection.where(), selection.orderBy())) {
            for (int i = span.from(); i < span.to(); i++) {
                inspect(tokens, i, span.equals(selection.orderBy()));
            }
        }
    }

    private void inspect(Tokens tokens, int i, boolean evaluatedOnce) {
        String keyword = Syntax.keyword(tokens, i);
        boolean compound = keyword.equals("UNION") || keyword.equals("INTERSECT") || keyword.equals("EXCEPT");
        if (compound || (!evaluatedOnce && Functions.isVolatile(tokens, i))) {
            throw ErrorCode.UNSUPPORTED.exception(
                    tokens.name(i) + " in the condition of a write whose rows must be locked first");
        }
        if (keyword.equals("(") && (tokens.is(i + 1, "SELECT") || tokens.is(i + 1, "WITH"))) {
            Span inside = Syntax.inside(tokens, i);
            subqueryEnds.set(
                    inside.to(), Syntax.find(tokens, inside, at -> Syntax.startsLocking(tokens, at)) == inside.to());
        }
    }

    /**
     * The query for one statement.
     *
     * @param position where each token of the planned statement is in this one
     */
    public Tokens of(Tokens statement, IntUnaryOperator position) {
        SqlBuffer sql = new SqlBuffer(statement.dialect().charset(), 256).text("SELECT " + selectList + " FROM ");
        copy(selection.tables(), statement, position, sql);
        copy(selection.where(), statement, position, sql);
        BigInteger rows = BigInteger.valueOf(MAX_ROWS + 1);
        if (limit != null) {
            copy(selection.orderBy(), statement, position, sql);
            int count = position.applyAsInt(limit.count());
            if (statement.kind(count) == TokenKind.INTEGER) {
                rows = rows.min(new BigInteger(statement.source(count, count + 1)));
            }
        }
        return Lexer.lex(sql.text("LIMIT " + rows + " FOR UPDATE").toBytes(), 0, statement.dialect());
    }

    private void copy(Span span, Tokens statement, IntUnaryOperator position, SqlBuffer sql) {
        int from = span.from();
        for (int end = subqueryEnds.nextSetBit(from); span.contains(end); end = subqueryEnds.nextSetBit(end + 1)) {
            sql.copy(statement, position.applyAsInt(from), position.applyAsInt(end))
                    .text(" LOCK IN SHARE MODE");
            from = end;
        }
        sql.copy(statement, position.applyAsInt(from), position.applyAsInt(span.to()))
                .text(" ");
    }
}
