package io.shardline.server.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.Command;
import io.shardline.protocol.PacketReader;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.session.PreparedMemory;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A Jazzer target: any bytes, in any pieces, are cut into packets and read as parameters, which stay values. No buffer
 * leaks. The test replays its corpus.
 */
public final class PacketsFuzzTest {
    private static final int MAX_PACKET = 1 << 16;
    private static final Set<String> OWN_WORDS =
            Set.of("SELECT", "LIMIT", "NULL", "DATE", "TIME", "TIMESTAMP", "_BINARY");

    /** The first byte gives the size of the pieces, and the character set. */
    public static void fuzzerTestOneInput(byte[] sent) {
        int piece = sent.length == 0 ? 1 : 1 + (sent[0] & 0x7F);
        Dialect dialect = new Dialect(
                sent.length > 0 && sent[0] < 0 ? CharacterSet.GBK : CharacterSet.UTF8MB4,
                Set.of(),
                new ServerVersion(true, 101119));
        PreparedStatement statement =
                new PreparedStatement(Lexer.lex("SELECT ?, ? LIMIT ?", dialect), null, List.of(), new PreparedMemory());
        PacketReader reader = new PacketReader(MAX_PACKET);
        List<ByteBuf> pieces = new ArrayList<>();
        try {
            for (int at = 1; at < sent.length; at += piece) {
                ByteBuf bytes = Unpooled.buffer().writeBytes(sent, at, Math.min(piece, sent.length - at));
                pieces.add(bytes);
                reader.add(bytes);
                for (ByteBuf payload = reader.next(); payload != null; payload = reader.next()) {
                    run(payload, statement, dialect);
                }
            }
        } catch (SqlException tooLarge) {
            // It ends the connection.
        }
        reader.release();
        assertThat(pieces).allMatch(bytes -> bytes.refCnt() == 0);
    }

    private static void run(ByteBuf payload, PreparedStatement statement, Dialect dialect) {
        try {
            if (payload.readByte() == Command.STMT_SEND_LONG_DATA) {
                statement.addLongData(payload.readUnsignedShortLE(), payload, MAX_PACKET);
                return;
            }
            Tokens bound = statement.bind(payload, dialect, MAX_PACKET);
            assertThat(bound.nextStatement()).isNegative();
            for (int i = 0; i < bound.count(); i++) {
                assertThat(bound.kind(i).isLiteral()
                                || (bound.kind(i) == TokenKind.SYMBOL && "(),+-".contains(bound.name(i)))
                                || OWN_WORDS.contains(bound.word(i)))
                        .as(bound.name(i))
                        .isTrue();
            }
        } catch (SqlException | IndexOutOfBoundsException refused) {
            // Either is answered with an error; the second stands for a packet that is cut short.
        }
    }

    static File[] corpus() {
        return new File("src/test/fuzz/packets").listFiles();
    }

    @ParameterizedTest
    @MethodSource("corpus")
    void everySeedStaysData(File seed) throws IOException {
        fuzzerTestOneInput(Files.readAllBytes(seed.toPath()));
    }
}
