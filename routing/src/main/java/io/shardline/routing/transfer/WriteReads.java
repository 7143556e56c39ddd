package io.shardline.routing.transfer;

import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.StoredRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes a SELECT read as the same text does within a write. */
public final class WriteReads {
    private static final String SHARE = " LOCK IN SHARE MODE";
    private static final Set<String> SET_OPERATORS = Functions.words("UNION INTERSECT EXCEPT");
    private static final Set<String> LAST_CLAUSES = Functions.words("ORDER LIMIT FETCH");
    private static final int DEPRECATED_SYNTAX = 1287;

    /** The warnings that MySQL's strict mode turns into errors, with their SQLSTATE. MariaDB's turns all. */
    private static final Map<Integer, String> STRICT = Map.of(
            1260, "HY000", 1264, "22003", 1265, "01000", 1292, "22007", 1300, "HY000", 1365, "22012", 1366, "22007",
            1411, "HY000", 1441, "22008", 3020, "2201E");

    private WriteReads() {}

    /** Under REPEATABLE READ a write reads the latest rows and locks them. A SELECT does so only block by block. */
    public static List<Passage.Patch> locks(Tokens tokens, Span span) {
        List<Passage.Patch> patches = new ArrayList<>();
        for (int i = span.from(); i < span.to(); i++) {
            if (tokens.is(i, "SELECT") && !Syntax.keyword(tokens, i).isEmpty()) {
                lockBlock(tokens, new Span(i, span.to()), patches);
            }
        }
        return patches;
    }

    public static Passage locking(Tokens tokens, Span span) {
        return Passage.of(span, locks(tokens, span));
    }

    private static void lockBlock(Tokens tokens, Span rest, List<Passage.Patch> patches) {
        int start = rest.from();
        int end = Syntax.find(tokens, rest, i -> tokens.is(i, ")") || isSetOperator(tokens, i));
        Span block = new Span(start, end);
        if (Syntax.find(tokens, block, i -> tokens.is(i, "FROM")) == end
                || Syntax.find(tokens, block, i -> Syntax.startsLocking(tokens, i)) < end) {
            return;
        }
        boolean followed = end < rest.to() && isSetOperator(tokens, end);
        boolean quantified = tokens.is(start - 1, "ALL") || tokens.is(start - 1, "DISTINCT");
        boolean follows = isSetOperator(tokens, start - (quantified ? 2 : 1));
        if (follows && !followed) {
            end = Syntax.find(
                    tokens, block, i -> LAST_CLAUSES.contains(Syntax.keyword(tokens, i)) && !tokens.is(i - 1, "FOR"));
        }
        boolean branch = follows || followed;
        if (branch) {
            patches.add(new Passage.Patch(new Span(start, start), Passage.withGapLocks(" (")));
        }
        patches.add(new Passage.Patch(new Span(end, end), Passage.withGapLocks(SHARE + (branch ? ")" : ""))));
    }

    static boolean isSetOperator(Tokens tokens, int i) {
        return SET_OPERATORS.contains(Syntax.keyword(tokens, i));
    }

    /** Whether a write fails where a lenient one would warn. */
    public static boolean isStrict(Tokens write) {
        Dialect dialect = write.dialect();
        return (dialect.has(SqlMode.STRICT_TRANS_TABLES) || dialect.has(SqlMode.STRICT_ALL_TABLES))
                && !StatementReader.ignoresErrors(write)
                && !(write.is(0, "DELETE") && dialect.version().mariaDb());
    }

    /** Throws the warning of a query at which the write that it stands for would have failed. */
    public static StoredRows checked(StoredRows rows, Tokens write) {
        for (SqlException warning : rows.warnings()) {
            boolean fatal = write.dialect().version().mariaDb()
                    ? warning.code() != DEPRECATED_SYNTAX
                    : STRICT.containsKey(warning.code());
            if (fatal && isStrict(write)) {
                throw new SqlException(
                        warning.code(), STRICT.getOrDefault(warning.code(), "HY000"), warning.getMessage());
            }
        }
        return rows;
    }
}
