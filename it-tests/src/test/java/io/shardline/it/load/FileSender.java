package io.shardline.it.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Account;
import io.shardline.local.Shop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** A client that runs LOAD DATA LOCAL, and tells all that can be seen of the outcome. */
final class FileSender implements AutoCloseable {
    static final String LOAD = "LOAD DATA LOCAL INFILE '/data/it''s.csv' ";

    private static final int LOCAL_FILES = 0x80;
    private static final byte FILE_REQUEST = (byte) 0xfb;
    private static final byte ERROR = (byte) 0xff;

    private final WireClient client;

    FileSender(int port, Account account) throws IOException {
        client = new WireClient(port, account, Shop.DATABASE, LOCAL_FILES);
    }

    WireClient client() {
        return client;
    }

    void execute(String... statements) throws IOException {
        for (String sql : statements) {
            assertThat(client.query(sql)).as(sql).isNotInstanceOf(Reply.Failure.class);
        }
    }

    List<String> lines(String query) throws IOException {
        Reply reply = client.query(query);
        assertThat(reply).as(query).isInstanceOf(Reply.Rows.class);
        return ((Reply.Rows) reply)
                .rows().stream().map(row -> String.join("|", row)).toList();
    }

    /** The reply, as text. The file goes in packets of the given size. */
    String load(String clauses, byte[] file, int packetBytes) throws IOException {
        ByteBuffer first = start(clauses);
        if (first.get(0) != FILE_REQUEST) {
            return describe(first);
        }
        send(file, packetBytes);
        return finish();
    }

    ByteBuffer start(String clauses) throws IOException {
        client.send(Payload.command(WireClient.COM_QUERY).text(LOAD + clauses));
        ByteBuffer first = client.readPacket();
        if (first.get(0) == FILE_REQUEST) {
            assertThat(UTF_8.decode(first.slice(1, first.limit() - 1)).toString())
                    .isEqualTo("/data/it's.csv");
        }
        return first;
    }

    void send(byte[] part, int packetBytes) throws IOException {
        for (int from = 0; from < part.length; from += packetBytes) {
            client.write(
                    new Payload().bytes(Arrays.copyOfRange(part, from, Math.min(part.length, from + packetBytes))));
        }
    }

    String finish() throws IOException {
        client.write(new Payload());
        return describe(client.readPacket());
    }

    private static String describe(ByteBuffer reply) {
        if (reply.get() == ERROR) {
            return "error " + reply.getShort() + " " + UTF_8.decode(reply);
        }
        String counts = "affected " + Payload.readLength(reply) + ", id " + Payload.readLength(reply);
        reply.getShort();
        return counts + ", warnings " + (int) reply.getChar() + ", "
                + new String(Payload.readLengthEncoded(reply), UTF_8);
    }

    @Override
    public void close() throws IOException {
        client.close();
    }
}
