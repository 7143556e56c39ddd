package io.shardline.migration.stream;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** One event of a binary log. Its body is what lies between header and checksum, to be read once. */
record Event(int type, boolean ignorable, long end, long size, ByteBuffer body) {
    static final int HEADER = 19;

    static final int QUERY = 2;
    static final int ROTATE = 4;
    static final int FORMAT_DESCRIPTION = 15;
    static final int COMMIT = 16;
    static final int LOAD_QUERY = 18;
    static final int TABLE_MAP = 19;
    static final int INCIDENT = 26;
    static final int HEARTBEAT = 27;
    static final int MYSQL_GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int XA_PREPARE = 38;
    static final int PAYLOAD = 40;
    static final int HEARTBEAT_V2 = 41;
    static final int TAGGED_GTID = 42;
    static final int MARIADB_GTID = 162;
    static final int COMPRESSED_QUERY = 165;

    private static final int FIRST_OF_MARIADB = 160;
    private static final int LAST_OF_MARIADB = 171;
    private static final int IGNORABLE = 0x80;

    /** The event that lies between these offsets. */
    static Event of(byte[] bytes, int from, int to) {
        ByteBuffer all = ByteBuffer.wrap(bytes, 0, to).order(ByteOrder.LITTLE_ENDIAN);
        return new Event(
                bytes[from + 4] & 0xFF,
                (all.getShort(from + 17) & IGNORABLE) != 0,
                Integer.toUnsignedLong(all.getInt(from + 13)),
                Integer.toUnsignedLong(all.getInt(from + 9)),
                all.position(from + HEADER));
    }

    /** False for a kind that a newer server may have added, and that may hold rows. */
    boolean isKnown() {
        return ignorable || type <= TAGGED_GTID || (type >= FIRST_OF_MARIADB && type <= LAST_OF_MARIADB);
    }

    static long littleEndian(ByteBuffer in, int length) {
        long value = 0;
        for (int index = 0; index < length; index++) {
            value |= (in.get() & 0xFFL) << (Byte.SIZE * index);
        }
        return value;
    }

    static long bigEndian(ByteBuffer in, int length) {
        long value = 0;
        for (int index = 0; index < length; index++) {
            value = value << Byte.SIZE | (in.get() & 0xFF);
        }
        return value;
    }

    static long packed(ByteBuffer in) {
        int first = in.get() & 0xFF;
        return switch (first) {
            case 0xFC -> littleEndian(in, 2);
            case 0xFD -> littleEndian(in, 3);
            case 0xFE -> in.getLong();
            default -> first;
        };
    }

    static byte[] bytes(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    static void skip(ByteBuffer in, long length) {
        in.position(Math.toIntExact(in.position() + length));
    }

    /** The rest of an event that MariaDB has compressed. */
    static ByteBuffer inflate(ByteBuffer in) {
        byte[] plain = new byte[Math.toIntExact(bigEndian(in, in.get() & 0x07))];
        Inflater inflater = new Inflater();
        try {
            inflater.setInput(in);
            if (inflater.inflate(plain) != plain.length) {
                throw new DataFormatException("it ends early");
            }
            return ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN);
        } catch (DataFormatException e) {
            throw new UnreadableChangeException("a compressed event is damaged: " + e.getMessage());
        } finally {
            inflater.end();
        }
    }
}
