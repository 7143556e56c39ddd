package io.shardline.routing.insert;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.routing.rewrite.SqlBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Inserts any number of rows by logical INSERTs of bounded size, which are routed like a client's. Only inside an Atomic. */
public final class InsertBatches {
    /** As many ids as every kind gives a statement. */
    private static final int MAX_ROWS = 4096;

    private static final int MAX_BYTES = 1 << 20;

    /**
     * SQL in the client's character set.
     *
     * @param values with their parentheses
     * @param tail what follows the rows of its statement
     * @param startsBatch whether the rows before it must be inserted first
     */
    public record Row(byte[] values, byte[] tail, boolean startsBatch) {}

    private final Dialect dialect;
    private final byte[] head;
    private final Portion portion;
    private final Iterator<Row> rows;
    private final boolean onlyChangedDuplicates;
    private final InsertTally tally = new InsertTally();
    private @Nullable Row upcoming;

    /** @param onlyChangedDuplicates whether the batches count the duplicates that they match, and the reply must not */
    public InsertBatches(
            Tokens statement,
            Head head,
            List<String> columns,
            Portion portion,
            Iterator<Row> rows,
            boolean onlyChangedDuplicates) {
        this.dialect = statement.dialect();
        this.head = new SqlBuffer(dialect.charset(), 0)
                .copy(statement, 0, head.listAt())
                .text(" (" + Columns.quoted(columns) + ") VALUES ")
                .toBytes();
        this.portion = portion;
        this.rows = rows;
        this.upcoming = advance();
        this.onlyChangedDuplicates = onlyChangedDuplicates;
    }

    private @Nullable Row advance() {
        return rows.hasNext() ? rows.next() : null;
    }

    public Route next() {
        Row first = upcoming;
        if (first == null) {
            if (onlyChangedDuplicates) {
                tally.countOnlyChangedDuplicates();
            }
            return tally.done(portion);
        }

        SqlBuffer sql = new SqlBuffer(dialect.charset(), 0)
                .text(portion.comment(tally.records()))
                .append(head)
                .append(first.values());
        int count = 1;
        long bytes = first.values().length;
        for (upcoming = advance();
                upcoming != null && count < MAX_ROWS && continues(first, upcoming, bytes);
                upcoming = advance()) {
            count++;
            bytes += upcoming.values().length;
            sql.text(",").append(upcoming.values());
        }
        int inserted = count;
        return new Route.Change(Lexer.lex(sql.append(first.tail()).toBytes(), 0, dialect), true, changed -> {
            tally.add(inserted, changed);
            return next();
        });
    }

    private static boolean continues(Row first, Row next, long bytes) {
        return !next.startsBatch()
                && bytes + next.values().length <= MAX_BYTES
                && Arrays.equals(first.tail(), next.tail());
    }
}
