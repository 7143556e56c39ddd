package io.shardline.server.execute;

import io.shardline.protocol.OkPacket;
import io.shardline.routing.lex.Tokens;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds the shards' answers to a write into the one that a single server would give. */
final class WriteTotals {
    private static final Pattern NUMBER = Pattern.compile("\\d+");
    /** Every info text has three counts. Servers send this one for several rows, and none for a single row. */
    private static final String INSERT_INFO = "Records: 0  Duplicates: 0  Warnings: 0";

    private WriteTotals() {}

    static OkPacket of(List<Piece> pieces, Tokens statement) {
        if (pieces.size() == 1) {
            return pieces.get(0).result();
        }
        boolean insert = statement.is(0, "INSERT") || statement.is(0, "REPLACE");
        boolean ignore = statement.is(1, "IGNORE") || statement.is(2, "IGNORE");
        String wording = insert ? INSERT_INFO : "";
        long[] counts = new long[3];
        long affected = 0;
        long insertId = 0;
        int status = 0;
        int warnings = 0;
        for (Piece piece : pieces) {
            OkPacket ok = piece.result();
            affected += ok.affectedRows();
            insertId = ok.insertId() == 0 ? insertId : ok.insertId();
            status |= ok.status();
            warnings += ok.warnings();
            if (ok.info().length > 0) {
                wording = new String(ok.info(), StandardCharsets.ISO_8859_1);
                Matcher number = NUMBER.matcher(wording);
                for (int i = 0; i < counts.length && number.find(); i++) {
                    counts[i] += Long.parseLong(number.group());
                }
            } else if (insert) {
                counts[0]++;
                counts[1] += ok.affectedRows() == 0 && ignore ? 1 : Math.max(0, ok.affectedRows() - 1);
                counts[2] += ok.warnings();
            }
        }
        return new OkPacket(affected, insertId, status, warnings, withCounts(wording, counts));
    }

    private static byte[] withCounts(String wording, long[] counts) {
        StringBuilder info = new StringBuilder();
        Matcher number = NUMBER.matcher(wording);
        for (int i = 0; i < counts.length && number.find(); i++) {
            number.appendReplacement(info, Long.toString(counts[i]));
        }
        return number.appendTail(info).toString().getBytes(StandardCharsets.ISO_8859_1);
    }
}
