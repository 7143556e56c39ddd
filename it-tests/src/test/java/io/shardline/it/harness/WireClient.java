package io.shardline.it.harness;

import static io.shardline.it.harness.Payload.readBytes;
import static io.shardline.it.harness.Payload.readInteger;
import static io.shardline.it.harness.Payload.readLength;
import static io.shardline.it.harness.Payload.readNulTerminated;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.mysql.cj.MysqlType;
import com.mysql.cj.protocol.Security;
import io.shardline.it.harness.Reply.Column;
import io.shardline.local.Account;
import io.shardline.local.Ports;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.DigestException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;

/**
 * A bare MySQL client that shares no code with the proxy. Unlike a driver it sends nothing of its own and converts
 * nothing, so a test sees what is on the wire. It speaks utf8mb4, with EOF packets and without TLS.
 */
public final class WireClient implements AutoCloseable {
    public static final int COM_QUERY = 0x03;
    public static final int COM_STMT_PREPARE = 0x16;
    public static final int COM_STMT_EXECUTE = 0x17;
    public static final int COM_STMT_CLOSE = 0x19;

    /** LONG_PASSWORD, LONG_FLAG, CONNECT_WITH_DB, PROTOCOL_41, TRANSACTIONS, SECURE_CONNECTION, MULTI_RESULTS, PLUGIN_AUTH. */
    private static final int CAPABILITIES = 0x1 | 0x4 | 0x8 | 0x200 | 0x2000 | 0x8000 | 0x20000 | 0x80000;

    private static final int UTF8MB4_GENERAL_CI = 45;
    private static final int LONGEST_PACKET = 0xff_ffff;
    private static final int READ_TIMEOUT_MILLIS = 60_000;
    private static final byte OK = 0x00;
    private static final byte MORE_AUTHENTICATION = 0x01;
    private static final byte FAST_AUTHENTICATION_SUCCEEDED = 0x03;
    private static final byte EOF = (byte) 0xfe;
    private static final byte ERROR = (byte) 0xff;

    private final Socket socket;
    private final DataInputStream in;
    private int sequence;

    /** The server refused a login or a prepare. */
    public static final class Refusal extends IOException {
        private static final long serialVersionUID = 1L;
        private final transient Reply.Failure failure;

        Refusal(Reply.Failure failure) {
            super(failure.toString());
            this.failure = failure;
        }

        public Reply.Failure failure() {
            return failure;
        }
    }

    public record Prepared(long id, List<Column> parameters, List<Column> columns) {}

    public WireClient(int port, Account account, String database) throws IOException {
        this(port, account, database, 0);
    }

    /** Under caching_sha2_password, a MySQL server must have seen a driver log in to the account before. */
    public WireClient(int port, Account account, String database, int extraCapabilities) throws IOException {
        socket = new Socket();
        socket.connect(Ports.loopback(port));
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(READ_TIMEOUT_MILLIS);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        logIn(account, database, CAPABILITIES | extraCapabilities);
    }

    private void logIn(Account account, String database, int capabilities) throws IOException {
        ByteBuffer greeting = readUnlessError().position(1);
        readNulTerminated(greeting);
        greeting.getInt();
        byte[] nonceStart = readBytes(greeting, 8);
        readBytes(greeting, 19);
        byte[] nonce = Bytes.concat(nonceStart, readBytes(greeting, 12));
        greeting.get();
        String plugin = readNulTerminated(greeting);
        write(new Payload()
                .integer(4, capabilities)
                .integer(4, 1 << 30)
                .integer(1, UTF8MB4_GENERAL_CI)
                .bytes(new byte[23])
                .nulTerminated(account.user())
                .lengthEncoded(scramble(plugin, account, nonce))
                .nulTerminated(database)
                .nulTerminated(plugin));
        for (ByteBuffer reply = readUnlessError(); reply.get(0) != OK; reply = readUnlessError()) {
            if (reply.get() == EOF) {
                write(new Payload().bytes(scramble(readNulTerminated(reply), account, readBytes(reply, 20))));
            } else if (reply.get(0) != MORE_AUTHENTICATION || reply.get(1) != FAST_AUTHENTICATION_SUCCEEDED) {
                throw new IOException("the server asks for more than a scramble");
            }
        }
    }

    private static byte[] scramble(String plugin, Account account, byte[] nonce) throws IOException {
        byte[] password = account.password().getBytes(UTF_8);
        try {
            return plugin.equals("caching_sha2_password")
                    ? Security.scrambleCachingSha2(password, nonce)
                    : Security.scramble411(password, nonce);
        } catch (DigestException e) {
            throw new IOException(e);
        }
    }

    public Reply query(String sql) throws IOException {
        send(Payload.command(COM_QUERY).text(sql));
        return readReply();
    }

    /** Throws {@link Refusal} if the server answers with an error. */
    public Prepared prepare(String sql) throws IOException {
        send(Payload.command(COM_STMT_PREPARE).text(sql));
        ByteBuffer head = readUnlessError().position(1);
        long id = readInteger(head, 4);
        long columns = readInteger(head, 2);
        long parameters = readInteger(head, 2);
        return new Prepared(id, readColumns(parameters), readColumns(columns));
    }

    /** Each parameter is a Long, a BigDecimal, a Double, or a byte[] that is sent as a string. */
    public Reply execute(Prepared statement, List<?> parameters) throws IOException {
        Payload command = Payload.command(COM_STMT_EXECUTE)
                .integer(4, statement.id())
                .integer(1, 0)
                .integer(4, 1);
        if (!parameters.isEmpty()) {
            Payload values = new Payload();
            command.bytes(new byte[(parameters.size() + 7) / 8]).integer(1, 1);
            parameters.forEach(parameter -> command.integer(2, append(parameter, values)));
            command.bytes(values.toArray());
        }
        send(command);
        return readBinaryReply();
    }

    /** Returns the parameter's type. */
    private static int append(Object parameter, Payload values) {
        if (parameter instanceof Long integer) {
            values.integer(8, integer);
            return MysqlType.FIELD_TYPE_LONGLONG;
        }
        if (parameter instanceof Double real) {
            values.integer(8, Double.doubleToLongBits(real));
            return MysqlType.FIELD_TYPE_DOUBLE;
        }
        if (parameter instanceof BigDecimal decimal) {
            values.lengthEncoded(decimal.toPlainString().getBytes(UTF_8));
            return MysqlType.FIELD_TYPE_NEWDECIMAL;
        }
        values.lengthEncoded((byte[]) parameter);
        return MysqlType.FIELD_TYPE_VAR_STRING;
    }

    /** Sends a command without waiting, so that several can be pipelined. */
    public void send(Payload command) throws IOException {
        sequence = 0;
        write(command);
    }

    /** Sends the next packet of the current exchange. */
    public void write(Payload payload) throws IOException {
        byte[] bytes = payload.toArray();
        for (int from = 0; from <= bytes.length; from += LONGEST_PACKET) {
            int length = Math.min(LONGEST_PACKET, bytes.length - from);
            Payload packet = new Payload().integer(3, length).integer(1, sequence++);
            socket.getOutputStream()
                    .write(packet.bytes(Arrays.copyOfRange(bytes, from, from + length))
                            .toArray());
        }
    }

    /** The next payload, little-endian. Throws EOFException if the server has hung up. */
    public ByteBuffer readPacket() throws IOException {
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        int length;
        do {
            int header = Integer.reverseBytes(in.readInt());
            length = header & LONGEST_PACKET;
            sequence = (header >>> 24) + 1;
            byte[] part = new byte[length];
            in.readFully(part);
            payload.writeBytes(part);
        } while (length == LONGEST_PACKET);
        return ByteBuffer.wrap(payload.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** One OK, error or text result. */
    public Reply readReply() throws IOException {
        return readReply(ReplyDecoder::textRow);
    }

    public Reply readBinaryReply() throws IOException {
        return readReply(ReplyDecoder::binaryRow);
    }

    private Reply readReply(BiFunction<ByteBuffer, List<Column>, List<String>> rowDecoder) throws IOException {
        try {
            ByteBuffer packet = readUnlessError();
            if (packet.get(0) == OK) {
                return ReplyDecoder.ok(packet);
            }
            List<Column> columns = readColumns(readLength(packet));
            List<List<String>> rows = new ArrayList<>();
            for (packet = readUnlessError(); !isEof(packet); packet = readUnlessError()) {
                rows.add(rowDecoder.apply(packet, columns));
            }
            return new Reply.Rows(columns, rows, packet.getChar(3), packet.getChar(1));
        } catch (Refusal refusal) {
            return refusal.failure();
        }
    }

    private List<Column> readColumns(long count) throws IOException {
        List<Column> columns = new ArrayList<>();
        while (columns.size() < count) {
            columns.add(ReplyDecoder.column(readUnlessError()));
        }
        if (count > 0 && !isEof(readUnlessError())) {
            throw new IOException("no EOF packet after the column definitions");
        }
        return columns;
    }

    private ByteBuffer readUnlessError() throws IOException {
        ByteBuffer packet = readPacket();
        if (packet.get(0) == ERROR) {
            throw new Refusal(ReplyDecoder.failure(packet));
        }
        return packet;
    }

    public static boolean isEof(ByteBuffer packet) {
        return packet.get(0) == EOF && packet.limit() < 9;
    }

    /** Hangs up without COM_QUIT. */
    @Override
    public void close() throws IOException {
        socket.close();
    }
}
