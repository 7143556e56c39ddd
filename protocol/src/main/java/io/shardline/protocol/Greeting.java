package io.shardline.protocol;

import io.netty.buffer.ByteBuf;

/** The server's first packet, HandshakeV10. */
public record Greeting(
        String version, long connectionId, byte[] nonce, int capabilities, int collation, int status, String plugin) {
    public static final int NONCE_LENGTH = 20;

    private static final int PROTOCOL_VERSION = 10;
    private static final int NONCE_HEAD = 8;
    private static final int RESERVED_BYTES = 10;

    /** Borrows {@code payload}. */
    public static Greeting read(ByteBuf payload) {
        if (payload.readUnsignedByte() != PROTOCOL_VERSION) {
            throw ErrorCode.BAD_HANDSHAKE.exception();
        }
        String version = Wire.readTerminatedText(payload);
        long connectionId = payload.readUnsignedIntLE();
        byte[] nonce = new byte[NONCE_LENGTH];
        int capabilities = payload.readBytes(nonce, 0, NONCE_HEAD).skipBytes(1).readUnsignedShortLE();
        int collation = payload.readUnsignedByte();
        int status = payload.readUnsignedShortLE();
        capabilities |= payload.readUnsignedShortLE() << 16;
        payload.skipBytes(1 + RESERVED_BYTES)
                .readBytes(nonce, NONCE_HEAD, NONCE_LENGTH - NONCE_HEAD)
                .skipBytes(1);
        return new Greeting(
                version, connectionId, nonce, capabilities, collation, status, Wire.readTerminatedText(payload));
    }

    public void write(ByteBuf out) {
        Wire.writeTerminated(out.writeByte(PROTOCOL_VERSION), version);
        out.writeIntLE((int) connectionId).writeBytes(nonce, 0, NONCE_HEAD).writeByte(0);
        out.writeShortLE(capabilities).writeByte(collation).writeShortLE(status).writeShortLE(capabilities >>> 16);
        out.writeByte(NONCE_LENGTH + 1).writeZero(RESERVED_BYTES);
        out.writeBytes(nonce, NONCE_HEAD, NONCE_LENGTH - NONCE_HEAD).writeByte(0);
        Wire.writeTerminated(out, plugin);
    }
}
