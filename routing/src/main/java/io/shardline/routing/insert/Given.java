package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.transfer.Passage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One execution of an INSERT, as it was written. */
record Given(Head head, Target target, Body body, Columns columns, Portion portion, SessionView session) {
    /** SQL in place of the value at a position of a row, or for a position past those that are given. */
    interface Replacements {
        @Nullable
        Passage at(int row, int position);
    }

    Tokens tokens() {
        return body.tokens();
    }

    LogicalTable table() {
        return target.table();
    }

    /** Whether a value needs its row to be evaluated: outside its subqueries it has a column's name, or DEFAULT. */
    boolean readsRow(int row, int position) {
        Tokens tokens = tokens();
        int from = body.valueStart(row, position);
        int to = body.valueEnd(row, position);
        for (int at = Literal.end(tokens, from); at < to; at++) {
            if (tokens.is(at, "(") && InsertPlanner.startsQuery(tokens, at + 1)) {
                at = tokens.closing(at);
            } else if (tokens.is(at, "DEFAULT")
                    || (tokens.kind(at).isName()
                            && !tokens.is(at + 1, "(")
                            && target.schema().column(tokens.name(at)) != null)) {
                return true;
            }
        }
        return false;
    }

    /** What follows the rows. */
    byte[] tail() {
        return new Splice(tokens(), session)
                .verbatim(body.tail(), tokens().count())
                .toBytes();
    }

    /** Inserts the rows anew, with other values or in several statements. */
    Route restated(List<String> names, Replacements replacements, IntPredicate startsBatch, Portion.Stage stage) {
        byte[] tail = tail();
        Iterator<InsertBatches.Row> rows = IntStream.range(0, body.rows())
                .mapToObj(row ->
                        new InsertBatches.Row(values(row, names.size(), replacements), tail, startsBatch.test(row)))
                .iterator();
        return new InsertBatches(tokens(), head, names, portion.at(stage), rows, false).next();
    }

    private byte[] values(int row, int width, Replacements replacements) {
        List<Passage> values = new ArrayList<>();
        for (int position = 0; position < width; position++) {
            Passage other = replacements.at(row, position);
            values.add(
                    other != null
                            ? other
                            : position < body.width()
                                    ? Passage.of(body.value(row, position))
                                    : Passage.text("DEFAULT"));
        }
        return Passage.join(",", values).within("(" + Passage.HOLE + ")").toBytes(tokens(), session);
    }
}
