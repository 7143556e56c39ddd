package io.shardline.routing.load;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.load.LoadStatement.Column;
import io.shardline.routing.schema.ColumnSchema;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes the parts of one file, and gives its rows in batches. It holds one part, or one line if that is longer. */
public final class Batches {
    /** Enough to make a round trip's cost small, and little enough to be placed on an event loop. */
    public static final int BYTES = 256 << 10;

    /** With so few rows, their warnings can be counted in the 16 bits that a reply has for that. */
    private static final int MAX_VALUES = 32_000;

    private final LoadStatement load;
    private final LineReader reader;
    private final InsertTemplate template;
    private final int keptWarnings;
    private final long maxBytes;
    private final int maxRows;
    private long rowsRead;
    private @Nullable Line last;

    /**
     * @param charset the file's, as the server names it
     * @param maxBytes the limit for a statement
     */
    public Batches(LoadStatement load, String charset, long maxBytes, int keptWarnings) {
        if (charset.startsWith("ucs")
                || charset.startsWith("utf16")
                || charset.equals("utf32")
                || charset.equals("swe7")) {
            throw ErrorCode.UNSUPPORTED.exception("LOAD DATA of a file in " + charset + "; convert it to utf8mb4");
        }
        // In the others that have no name here, no later byte of a character looks like ASCII.
        CharacterSet known = Objects.requireNonNullElse(CharacterSet.named(charset), CharacterSet.BINARY);
        this.load = load;
        this.reader = new LineReader(load.format(), known, bytewise(load));
        this.template = new InsertTemplate(load, charset);
        this.keptWarnings = keptWarnings;
        this.maxBytes = maxBytes;
        this.maxRows = Math.max(
                1, MAX_VALUES / (load.receivers().size() + load.assignments().size()));
    }

    /** MariaDB reads characters only for a text column. In other fields, any byte may be a separator. */
    private static boolean[] bytewise(LoadStatement load) {
        boolean[] bytewise = new boolean[load.receivers().size()];
        for (int index = 0; index < bytewise.length; index++) {
            bytewise[index] = load.tokens().dialect().version().mariaDb()
                    && !(load.receivers().get(index) instanceof Column column
                            && column.schema().charset() != null);
        }
        return bytewise;
    }

    /** The least that the next part should have, so that a long line is not read again and again. */
    public int wantedBytes() {
        return Math.max(BYTES, reader.pendingBytes());
    }

    /** Takes the next part, which is empty at the end of the file. */
    public void add(byte[] part) {
        if (reader.pendingBytes() > maxBytes) {
            throw tooLong(rowsRead + 1);
        }
        reader.add(part);
    }

    public boolean hasAllParts() {
        return reader.isComplete();
    }

    /** Null if the parts so far have no further whole line. */
    public @Nullable Batch next() {
        Builder batch = new Builder();
        while (!batch.isFull()) {
            Line line = reader.next();
            if (line == null) {
                break;
            }
            batch.add(line);
            last = line;
        }
        return batch.rows == 0 ? null : batch.build();
    }

    /** A statement that leaves the last line's fields in the user variables; null if there is nothing to leave. */
    public @Nullable Tokens lastAssignments() {
        return last == null ? null : template.assignVariables(last);
    }

    /** A warning about the statement itself. */
    public @Nullable SqlException caveat() {
        return load.format().isAscii() ? null : ErrorCode.NON_ASCII_SEPARATOR.exception();
    }

    private static SqlException tooLong(long row) {
        return ErrorCode.LIMIT_EXCEEDED.exception("row " + row + " of its file is larger than max_allowed_packet");
    }

    private final class Builder {
        private final ByteBuf sql = Unpooled.buffer();
        private final List<Batch.Warning> warnings = new ArrayList<>();
        private int rows;
        private long warningCount;
        private long echoes;

        Builder() {
            // So the INSERT numbers its rows as the file does, and is never taken for one of a single row.
            sql.writeCharSequence(
                    "/* shardline: rows=many first=" + (rowsRead + 1) + " */ ", StandardCharsets.US_ASCII);
            template.writeHead(sql);
        }

        boolean isFull() {
            return rows == maxRows || (rows > 0 && sql.readableBytes() >= Math.min(2L * BYTES, maxBytes / 4));
        }

        void add(Line line) {
            rowsRead++;
            if (rows++ > 0) {
                sql.writeByte(',');
            }
            template.writeRow(line, sql);
            if (sql.readableBytes() >= maxBytes) {
                throw tooLong(rowsRead);
            }
            for (int index = 0; index < load.receivers().size(); index++) {
                if (line.field(index) == null && load.receivers().get(index) instanceof Column column) {
                    lacks(column.schema(), index >= line.fields().size());
                }
            }
            if (line.overlong()) {
                warn(() -> ErrorCode.TOO_MANY_FIELDS.exception(rowsRead), null);
            }
        }

        private void lacks(ColumnSchema column, boolean missing) {
            if (!column.nullable() && ColumnTypes.isGeometry(column)) {
                throw ErrorCode.NULL_FIELD.exception(column.name(), rowsRead);
            }
            if (missing || ColumnTypes.warnsOfNull(column)) {
                boolean echoed = template.warnsWithoutValue(column, missing);
                echoes += echoed ? 1 : 0;
                warn(
                        () -> missing
                                ? ErrorCode.TOO_FEW_FIELDS.exception(rowsRead)
                                : ErrorCode.NULL_FIELD.exception(column.name(), rowsRead),
                        echoed ? column.name() : null);
            }
        }

        private void warn(Supplier<SqlException> cause, @Nullable String echoedFor) {
            if (load.isStrict()) {
                throw cause.get();
            }
            if (warningCount++ < keptWarnings) {
                warnings.add(new Batch.Warning(rowsRead, cause.get(), echoedFor));
            }
        }

        Batch build() {
            Tokens statement =
                    Lexer.lex(ByteBufUtil.getBytes(sql), 0, load.tokens().dialect());
            return new Batch(statement, rows, warnings, warningCount, echoes);
        }
    }
}
