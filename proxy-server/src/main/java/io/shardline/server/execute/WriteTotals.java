package io.shardline.server.execute;

import com.google.common.collect.Iterables;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.transfer.Counts;
import io.shardline.server.session.Condition;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Adds the shards' answers to a write into the one that a single server would give.
 *
 * @param rowNumbers see {@link io.shardline.routing.plan.WriteReply#rowNumbers}
 */
record WriteTotals(List<Piece> pieces, List<int[]> rowNumbers, Tokens statement) {
    static final Pattern AT_ROW = Pattern.compile("(?<= at row )\\d{1,9}$");

    /** A warning, and the row that it is of or comes after. */
    private record Placed(int row, Condition condition) {}

    static String info(OkPacket ok) {
        return new String(ok.info(), StandardCharsets.ISO_8859_1);
    }

    OkPacket reply() {
        if (pieces.size() == 1 && rowNumbers.isEmpty()) {
            return pieces.get(0).result();
        }
        // Servers send this text for several rows, and none for a single row.
        String wording = rowNumbers.isEmpty() ? "" : Counts.ofInsert(0, 0, 0);
        long records = 0;
        long others = 0;
        long affected = 0;
        long insertId = 0;
        int status = 0;
        long warnings = 0;
        for (Piece piece : pieces) {
            OkPacket ok = piece.result();
            affected += ok.affectedRows();
            insertId = ok.insertId() == 0 ? insertId : ok.insertId();
            status |= ok.status();
            long[] counts = Counts.of(info(ok));
            // The packet's own count has 16 bits.
            warnings += (counts[2] > 0xffff ? counts[2] : ok.warnings())
                    - piece.conditions().stream()
                            .filter(each -> repeats(piece, each))
                            .count();
            if (ok.info().length > 0) {
                wording = info(ok);
                records += counts[0];
                others += counts[1];
            } else {
                records++;
                others += duplicatesOfOneRow(ok.affectedRows());
            }
        }
        byte[] info = Counts.replace(wording, records, others, warnings).getBytes(StandardCharsets.ISO_8859_1);
        return new OkPacket(affected, insertId, status, (int) Math.min(warnings, 0xffff), info);
    }

    /** IGNORE counts the rows that it wrote nothing for; the others, those that they changed or deleted. */
    private long duplicatesOfOneRow(long affected) {
        return StatementReader.ignoresErrors(statement) ? (affected == 0 ? 1 : 0) : Math.max(0, affected - 1);
    }

    /** A server says once, before the first row, that a column is left out and has no default. */
    private boolean repeats(Piece piece, Condition condition) {
        return condition.code() == ErrorCode.NO_DEFAULT_VALUE.code()
                && !rowNumbers.isEmpty()
                && rowNumbers.get(pieces.indexOf(piece))[0] > 1
                && IntStream.range(0, statement.count()).noneMatch(i -> statement.is(i, "DEFAULT"));
    }

    /** The first warnings, in the order of their rows. */
    List<Condition> conditions() {
        List<Placed> all = new ArrayList<>();
        for (int index = 0; index < pieces.size(); index++) {
            Piece piece = pieces.get(index);
            int row = rowNumbers.isEmpty() ? 0 : rowNumbers.get(index)[0];
            for (Condition condition : piece.conditions()) {
                Matcher atRow = AT_ROW.matcher(condition.message());
                boolean numbered = !rowNumbers.isEmpty() && atRow.find();
                row = numbered ? number(index, atRow) : row;
                if (!repeats(piece, condition)) {
                    String message = numbered ? atRow.replaceFirst(String.valueOf(row)) : condition.message();
                    all.add(new Placed(row, new Condition(condition.level(), condition.code(), message)));
                }
            }
        }
        return all.isEmpty()
                ? List.of()
                : all.stream()
                        .sorted(Comparator.comparingInt(Placed::row))
                        .limit(Condition.MAX_KEPT)
                        .map(Placed::condition)
                        .toList();
    }

    /** An error of one of the pieces, with the row's number in the whole statement. */
    SqlException renumbered(SqlException error) {
        Matcher atRow = AT_ROW.matcher(error.getMessage());
        int failed = Iterables.indexOf(pieces, Piece::hasFailed);
        return failed >= 0 && atRow.find()
                ? new SqlException(
                        error.code(), error.sqlState(), atRow.replaceFirst(String.valueOf(number(failed, atRow))))
                : error;
    }

    private int number(int piece, Matcher atRow) {
        int[] numbers = rowNumbers.get(piece);
        int row = Integer.parseInt(atRow.group());
        return row >= 1 && row <= numbers.length ? numbers[row - 1] : row;
    }
}
