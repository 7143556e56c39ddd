package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** An error that a client is to see, as an ERR packet carries it. It is an answer, so it has no stack trace. */
public class SqlException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int SQL_STATE_LENGTH = 5;

    private final int code;
    private final String sqlState;
    private final String text;

    public SqlException(int code, String sqlState, String text) {
        super(text, null, false, false);
        this.code = code;
        this.sqlState = sqlState;
        this.text = text;
    }

    /** Reads an ERR packet. Borrows {@code payload}. */
    public static SqlException read(ByteBuf payload, Charset charset) {
        payload.skipBytes(1);
        int code = payload.readUnsignedShortLE();
        String sqlState = "HY000";
        // An error sent in place of the greeting has no SQLSTATE.
        if (payload.readableBytes() > SQL_STATE_LENGTH && payload.getByte(payload.readerIndex()) == '#') {
            sqlState = payload.skipBytes(1).readString(SQL_STATE_LENGTH, StandardCharsets.US_ASCII);
        }
        return new SqlException(code, sqlState, payload.toString(charset));
    }

    public void write(ByteBuf out, Charset charset) {
        out.writeByte(OkPacket.ERROR_HEADER).writeShortLE(code).writeByte('#');
        out.writeCharSequence(sqlState, StandardCharsets.US_ASCII);
        out.writeCharSequence(text, charset);
    }

    public int code() {
        return code;
    }

    public String sqlState() {
        return sqlState;
    }

    public boolean is(ErrorCode error) {
        return code == error.code();
    }

    @Override
    public String getMessage() {
        return text;
    }
}
