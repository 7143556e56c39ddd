package io.shardline.migration.stream;

import com.github.luben.zstd.ZstdInputStream;
import io.shardline.catalog.Jdbc;
import io.shardline.config.Daemons;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Statement;
import org.mariadb.jdbc.client.Completion;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.ReadableByteBuf;
import org.mariadb.jdbc.client.socket.Reader;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.client.util.ClosableLock;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.message.ClientMessage;
import org.mariadb.jdbc.message.server.ErrorPacket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a binary log as a replica does. The command travels on a JDBC connection, so that login, TLS and key pinning are
 * those of every other connection to the server.
 */
final class LogDump implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogDump.class);
    private static final int COM_BINLOG_DUMP = 0x12;
    private static final int CANNOT_SEND_LOG = 1236;
    private static final int SILENCE_MILLIS = 15_000;
    private static final int CHECKSUM = 4;
    private static final long OFFSET_RANGE = 1L << 32;
    private static final int PAYLOAD_COMPRESSION = 2;

    /** A replica that names any checksum gets events as they are stored. Capability 4 is MariaDB's GTID events. */
    private static final String SESSION = "SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',"
            + " @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,"
            + " @mariadb_slave_capability = 4";

    interface Handler {
        /**
         * Gives whether to go on.
         *
         * @param after where the next event starts; for one within a compressed transaction, where that starts
         */
        boolean handle(Event event, Position after) throws SQLException, InterruptedException;
    }

    private final String server;
    private final Connection connection;

    LogDump(String server, Connection connection) {
        this.server = server;
        this.connection = connection;
    }

    /** Blocks until the handler has had enough, or this is closed. */
    void read(Position start, Handler handler) throws SQLException {
        Jdbc jdbc = new Jdbc(connection);
        if (jdbc.number("SELECT @@global.server_id") != start.node()) {
            throw new LostPositionException(server, "another node has become its primary");
        }
        jdbc.execute(SESSION);
        connection.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
        Dump dump = new Dump(start, handler);
        try {
            connection.unwrap(org.mariadb.jdbc.Connection.class).getClient().execute(dump, false);
        } catch (Ended ended) {
            if (ended.getCause() instanceof SQLException failure) {
                throw failure;
            }
        }
    }

    /** From any thread. Returns at once, since the driver waits for the reader, which may wait for the next heartbeat. */
    @Override
    public void close() {
        Daemons.thread("shardline-stream-close", this::abort).start();
    }

    private void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("Cannot close the binary log of server {}", server, e);
        }
    }

    /** Leaves the driver, which would otherwise wait for a result. */
    private static final class Ended extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Ended(@Nullable SQLException failure) {
            super(failure);
        }
    }

    private final class Dump implements ClientMessage {
        private final Handler handler;
        private Position position;
        private int trailer;

        Dump(Position start, Handler handler) {
            this.position = start;
            this.handler = handler;
        }

        @Override
        public int encode(Writer out, Context context) throws IOException {
            out.initPacket();
            out.writeByte(COM_BINLOG_DUMP);
            out.writeInt((int) position.offset());
            out.writeShort((short) 0);
            // A server drops the replica that has the same id as a new one.
            out.writeInt(ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE));
            out.writeBytes(position.file().getBytes(StandardCharsets.UTF_8));
            out.flush();
            return 1;
        }

        @Override
        public Completion readPacket(
                Statement statement,
                int fetchSize,
                long maxRows,
                int concurrency,
                int type,
                boolean closeOnCompletion,
                Reader in,
                Writer out,
                Context context,
                ExceptionFactory exceptions,
                ClosableLock lock,
                boolean trace,
                ClientMessage message,
                Consumer<String> redirect)
                throws IOException {
            try {
                in.setMaxAllowedPacket(Integer.MAX_VALUE);
                for (boolean more = true; more; ) {
                    byte[] packet = in.readPacket(false);
                    if (packet[0] == (byte) 0xFF) {
                        throw refusal(new ErrorPacket(new ReadableByteBuf(packet), context));
                    }
                    if (packet[0] != 0) {
                        throw new EOFException("the server is shutting down");
                    }
                    more = handle(packet);
                }
                throw new Ended(null);
            } catch (SQLException e) {
                throw new Ended(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new Ended(new SQLException("interrupted", e));
            }
        }

        private SQLException refusal(ErrorPacket error) {
            return error.getErrorCode() == CANNOT_SEND_LOG
                    ? new LostPositionException(server, error.getMessage())
                    : new SQLException(error.getMessage(), error.getSqlState(), error.getErrorCode());
        }

        private boolean handle(byte[] packet) throws SQLException, InterruptedException, IOException {
            Event event = Event.of(packet, 1, packet.length - trailer);
            ByteBuffer body = event.body();
            switch (event.type()) {
                case Event.HEARTBEAT, Event.HEARTBEAT_V2 -> {}
                case Event.INCIDENT -> throw new LostPositionException(server, "it records that changes went unlogged");
                case Event.ROTATE -> {
                    long offset = body.getLong();
                    position = new Position(
                            position.node(), StandardCharsets.UTF_8.decode(body).toString(), offset);
                }
                case Event.FORMAT_DESCRIPTION -> {
                    trailer = packet[packet.length - CHECKSUM - 1] == 1 ? CHECKSUM : 0;
                    advance(event);
                }
                case Event.PAYLOAD -> {
                    if (!unpack(body)) {
                        return false;
                    }
                    advance(event);
                }
                default -> advance(event);
            }
            return handler.handle(event, position);
        }

        /** An event gives the low 32 bits of its end, or none; one transaction can take a file past 4 GB. */
        private void advance(Event event) {
            if (event.end() != 0) {
                long ahead = Math.floorMod(event.end() - position.offset(), OFFSET_RANGE);
                position = position.at(position.offset() + (ahead < OFFSET_RANGE / 2 ? ahead : 0));
            }
        }

        /** A transaction that MySQL has compressed as a whole. */
        private boolean unpack(ByteBuffer body) throws IOException, SQLException, InterruptedException {
            boolean zstd = false;
            for (long field = Event.packed(body); field != 0; field = Event.packed(body)) {
                byte[] value = Event.bytes(body, (int) Event.packed(body));
                zstd |= field == PAYLOAD_COMPRESSION && value[0] == 0;
            }
            InputStream stored = new ByteArrayInputStream(Event.bytes(body, body.remaining()));
            try (DataInputStream events = new DataInputStream(zstd ? new ZstdInputStream(stored) : stored)) {
                for (byte[] header = events.readNBytes(Event.HEADER);
                        header.length > 0;
                        header = events.readNBytes(Event.HEADER)) {
                    byte[] bytes = Arrays.copyOf(
                            header,
                            Math.toIntExact(Event.of(header, 0, header.length).size()));
                    events.readFully(bytes, Event.HEADER, bytes.length - Event.HEADER);
                    if (!handler.handle(Event.of(bytes, 0, bytes.length), position)) {
                        return false;
                    }
                }
            }
            return true;
        }
    }
}
