package io.shardline.protocol;

import io.netty.buffer.ByteBuf;

/**
 * The end of a successful reply.
 *
 * @param info text such as "Rows matched: 1  Changed: 1  Warnings: 0"
 */
public record OkPacket(long affectedRows, long insertId, int status, int warnings, byte[] info) {
    public static final int HEADER = 0x00;
    /** Starts an EOF packet, and the OK packet that stands in for one. */
    public static final int EOF_HEADER = 0xFE;

    public static final int ERROR_HEADER = 0xFF;

    private static final int MAX_WARNINGS = 0xFFFF;
    private static final byte[] NO_INFO = {};
    public static final OkPacket EMPTY = new OkPacket(0, 0, 0, 0, NO_INFO);

    /** Whether a payload in place of a row ends the result. A row can start with the same byte only if it is huge. */
    public static boolean endsRows(ByteBuf payload) {
        return Wire.peek(payload) == EOF_HEADER && payload.readableBytes() < PacketReader.MAX_PACKET_LENGTH;
    }

    /** Borrows {@code payload}. */
    public static OkPacket read(ByteBuf payload) {
        payload.skipBytes(1);
        return new OkPacket(
                Wire.readLength(payload),
                Wire.readLength(payload),
                payload.readUnsignedShortLE(),
                payload.readUnsignedShortLE(),
                payload.isReadable() ? Wire.readString(payload) : NO_INFO);
    }

    public boolean has(int statusFlag) {
        return (status & statusFlag) != 0;
    }

    /** Writes the packet with this statement's own status flags, and the rest from {@code sessionStatus}. */
    public void write(ByteBuf out, int header, int sessionStatus) {
        out.writeByte(header);
        Wire.writeLength(out, affectedRows);
        Wire.writeLength(out, insertId);
        out.writeShortLE(statusWith(sessionStatus)).writeShortLE(Math.min(warnings, MAX_WARNINGS));
        if (info.length > 0) {
            Wire.writeString(out, info);
        }
    }

    /** Writes the EOF packet of clients without DEPRECATE_EOF. */
    public void writeEof(ByteBuf out, int sessionStatus) {
        out.writeByte(EOF_HEADER)
                .writeShortLE(Math.min(warnings, MAX_WARNINGS))
                .writeShortLE(statusWith(sessionStatus));
    }

    private int statusWith(int sessionStatus) {
        return sessionStatus | (status & ServerStatus.OF_STATEMENT);
    }
}
