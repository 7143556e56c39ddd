package io.shardline.protocol;

import io.netty.buffer.ByteBuf;

/** The first packet of a successful COM_STMT_PREPARE's reply. Definitions of the parameters and columns follow. */
public record PrepareOk(int statementId, int columns, int parameters, int warnings) {
    /** Borrows {@code payload}. */
    public static PrepareOk read(ByteBuf payload) {
        return new PrepareOk(
                payload.skipBytes(1).readIntLE(),
                payload.readUnsignedShortLE(),
                payload.readUnsignedShortLE(),
                payload.skipBytes(1).readUnsignedShortLE());
    }

    public void write(ByteBuf out) {
        out.writeByte(OkPacket.HEADER)
                .writeIntLE(statementId)
                .writeShortLE(columns)
                .writeShortLE(parameters)
                .writeZero(1)
                .writeShortLE(warnings);
    }
}
