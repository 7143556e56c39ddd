package io.shardline.protocol;

import io.netty.buffer.ByteBuf;

/**
 * A client's login, from HandshakeResponse41 or COM_CHANGE_USER.
 *
 * @param database empty for none
 */
public record HandshakeResponse(
        int capabilities, int collation, String user, byte[] authentication, String database, String plugin) {
    /** An SSLRequest is a response cut off after its fixed part. */
    public static final int SSL_REQUEST_LENGTH = 32;

    private static final int RESERVED_BYTES = 23;
    private static final int MAX_PACKET_SIZE = 1 << 30;

    /** Reads a response, keeping only the capabilities that were offered. Borrows {@code payload}. */
    public static HandshakeResponse read(ByteBuf payload, int offered) {
        int capabilities = payload.readIntLE() & offered;
        if ((capabilities & Capability.PROTOCOL_41) == 0) {
            throw ErrorCode.BAD_HANDSHAKE.exception();
        }
        int collation = payload.skipBytes(Integer.BYTES).readUnsignedByte();
        String user = Wire.readTerminatedText(payload.skipBytes(RESERVED_BYTES));
        byte[] authentication = (capabilities & Capability.PLUGIN_AUTH_LENENC_DATA) != 0
                ? Wire.readString(payload)
                : Wire.readBytes(payload, payload.readUnsignedByte());
        String database = (capabilities & Capability.CONNECT_WITH_DB) != 0 ? Wire.readTerminatedText(payload) : "";
        return new HandshakeResponse(
                capabilities, collation, user, authentication, database, readPlugin(payload, capabilities));
    }

    /** Reads the rest of a COM_CHANGE_USER on the connection that this response opened. Borrows {@code payload}. */
    public HandshakeResponse readChangeUser(ByteBuf payload) {
        String newUser = Wire.readTerminatedText(payload);
        byte[] newAuthentication = Wire.readBytes(payload, payload.readUnsignedByte());
        String newDatabase = Wire.readTerminatedText(payload);
        int newCollation = payload.readableBytes() >= Short.BYTES ? payload.readUnsignedShortLE() : collation;
        return new HandshakeResponse(
                capabilities, newCollation, newUser, newAuthentication, newDatabase, readPlugin(payload, capabilities));
    }

    private static String readPlugin(ByteBuf payload, int capabilities) {
        return (capabilities & Capability.PLUGIN_AUTH) != 0 && payload.isReadable()
                ? Wire.readTerminatedText(payload)
                : AuthPlugin.NATIVE_PASSWORD.pluginName();
    }

    public HandshakeResponse withDatabase(String name) {
        return new HandshakeResponse(capabilities, collation, user, authentication, name, plugin);
    }

    public boolean has(int capability) {
        return (capabilities & capability) != 0;
    }

    public void writeSslRequest(ByteBuf out) {
        out.writeIntLE(capabilities)
                .writeIntLE(MAX_PACKET_SIZE)
                .writeByte(collation)
                .writeZero(RESERVED_BYTES);
    }

    public void write(ByteBuf out) {
        writeSslRequest(out);
        Wire.writeTerminated(out, user);
        Wire.writeString(out, authentication);
        if (has(Capability.CONNECT_WITH_DB)) {
            Wire.writeTerminated(out, database);
        }
        Wire.writeTerminated(out, plugin);
    }
}
