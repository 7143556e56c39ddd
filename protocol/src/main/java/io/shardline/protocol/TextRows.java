package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of the text protocol. Every method borrows its buffer. */
public final class TextRows {
    private TextRows() {}

    /** Skips the next value if it is NULL. */
    public static boolean skipNull(ByteBuf row) {
        boolean isNull = Wire.peek(row) == Wire.NULL_VALUE;
        row.skipBytes(isNull ? 1 : 0);
        return isNull;
    }

    public static List<byte @Nullable []> read(ByteBuf row) {
        List<byte @Nullable []> values = new ArrayList<>();
        while (row.isReadable()) {
            values.add(skipNull(row) ? null : Wire.readString(row));
        }
        return values;
    }

    public static void write(ByteBuf out, List<? extends @Nullable String> values, Charset charset) {
        for (String value : values) {
            if (value == null) {
                out.writeByte(Wire.NULL_VALUE);
            } else {
                Wire.writeString(out, value.getBytes(charset));
            }
        }
    }
}
