package io.shardline.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

/** Whatever a codec writes, it reads back unchanged and to the last byte. */
@PropertyDefaults(tries = 200, edgeCases = EdgeCasesMode.NONE)
class CodecPropertiesTest {
    private static final String SEED = "1";
    private static final byte[] NONE = {};

    /** A column, and a value of it as a server spells it; null for NULL. */
    record Cell(ColumnType type, int flags, int decimals, String text) {
        ColumnDefinition column() {
            return new ColumnDefinition(NONE, NONE, NONE, NONE, NONE, 63, 0, type, flags, decimals);
        }
    }

    @Property(seed = SEED)
    void payloadsSurviveAnyCutsOfTheStreamAndLeakNothing(
            @ForAll @Size(max = 8) List<@From("bytes") byte[]> sent,
            @ForAll @Size(min = 1, max = 5) List<@IntRange(min = 1, max = 400) Integer> cuts) {
        UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
        PacketWriter writer = new PacketWriter(allocator);
        PacketReader reader = new PacketReader(Integer.MAX_VALUE);
        List<byte[]> received = new ArrayList<>();
        for (byte[] payload : sent) {
            writer.begin().writeBytes(payload);
            writer.end();
        }
        ByteBuf stream = sent.isEmpty() ? Unpooled.EMPTY_BUFFER : writer.take();
        for (int cut = 0; stream.isReadable(); cut++) {
            reader.add(stream.readBytes(Math.min(stream.readableBytes(), cuts.get(cut % cuts.size()))));
            for (ByteBuf payload = reader.next(); payload != null; payload = reader.next()) {
                received.add(ByteBufUtil.getBytes(payload));
            }
        }
        stream.release();

        assertThat(received).containsExactlyElementsOf(sent);
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Property(seed = SEED)
    void lengthsNeverLookLikeNull(@ForAll("lengths") long length) {
        assertRoundTrip(length, out -> Wire.writeLength(out, length), in -> {
            assertThat(Wire.peek(in)).isNotEqualTo(Wire.NULL_VALUE);
            return Wire.readLength(in);
        });
    }

    @Property(seed = SEED)
    void okPackets(
            @ForAll("lengths") long affectedRows,
            @ForAll("lengths") long insertId,
            @ForAll("shorts") int status,
            @ForAll("shorts") int warnings,
            @ForAll("bytes") byte[] info) {
        OkPacket ok = new OkPacket(affectedRows, insertId, status, warnings, info);
        assertRoundTrip(ok, out -> ok.write(out, OkPacket.HEADER, status), OkPacket::read);
    }

    @Property(seed = SEED)
    void errors(
            @ForAll("shorts") int code,
            @ForAll @AlphaChars @StringLength(5) String state,
            @ForAll("names") String text) {
        ByteBuf packet = Unpooled.buffer();
        new SqlException(code, state, text).write(packet, UTF_8);

        assertThat(SqlException.read(packet, UTF_8))
                .extracting(SqlException::code, SqlException::sqlState, SqlException::getMessage)
                .containsExactly(code, state, text);
    }

    @Property(seed = SEED)
    void greetings(
            @ForAll("names") String version,
            @ForAll int id,
            @ForAll @Size(Greeting.NONCE_LENGTH) byte[] nonce,
            @ForAll int capabilities,
            @ForAll byte collation,
            @ForAll("shorts") int status,
            @ForAll("names") String plugin) {
        Greeting greeting = new Greeting(
                version, Integer.toUnsignedLong(id), nonce, capabilities, collation & 0xFF, status, plugin);
        assertRoundTrip(greeting, greeting::write, Greeting::read);
    }

    @Property(seed = SEED)
    void logins(
            @ForAll int flags,
            @ForAll byte collation,
            @ForAll("names") String user,
            @ForAll("bytes") byte[] authentication,
            @ForAll("names") String database,
            @ForAll("names") String plugin) {
        String sentDatabase = (flags & Capability.CONNECT_WITH_DB) == 0 ? "" : database;
        HandshakeResponse login = new HandshakeResponse(
                flags | Capability.BASE, collation & 0xFF, user, authentication, sentDatabase, plugin);
        assertRoundTrip(login, login::write, in -> HandshakeResponse.read(in, -1));
    }

    @Property(seed = SEED)
    void columnDefinitions(
            @ForAll @Size(5) List<@From("bytes") byte[]> names,
            @ForAll("shorts") int collation,
            @ForAll int length,
            @ForAll ColumnType type,
            @ForAll("shorts") int flags,
            @ForAll byte decimals) {
        ColumnDefinition column = new ColumnDefinition(
                names.get(0),
                names.get(1),
                names.get(2),
                names.get(3),
                names.get(4),
                collation,
                Integer.toUnsignedLong(length),
                type,
                flags,
                decimals & 0xFF);
        assertRoundTrip(column, column::write, in -> {
            ColumnDefinition read = ColumnDefinition.read(in);
            assertThat(in.readShort()).as("filler").isZero();
            return read;
        });
    }

    @Property(seed = SEED)
    void rowsGoFromTextToBinaryAndBack(@ForAll @Size(min = 1, max = 20) List<@From("cells") Cell> cells) {
        List<ColumnDefinition> columns = cells.stream().map(Cell::column).toList();
        List<String> values = cells.stream().map(Cell::text).toList();
        ByteBuf text = Unpooled.buffer();
        TextRows.write(text, values, UTF_8);

        assertRoundTrip(values, out -> BinaryRows.fromText(text, columns, out), binary -> {
            ByteBuf again = Unpooled.buffer();
            BinaryRows.toText(binary, columns, again);
            return TextRows.read(again).stream()
                    .map(value -> value == null ? null : new String(value, UTF_8))
                    .toList();
        });
    }

    private static <T> void assertRoundTrip(T value, Consumer<ByteBuf> write, Function<ByteBuf, T> read) {
        ByteBuf packet = Unpooled.buffer();
        write.accept(packet);

        assertThat(read.apply(packet)).usingRecursiveComparison().isEqualTo(value);
        assertThat(packet.readableBytes()).as("bytes left over").isZero();
    }

    /** On both sides of each limit of the length encoding. */
    @Provide
    Arbitrary<Long> lengths() {
        Arbitrary<Long> nearLimits = Combinators.combine(
                        Arbitraries.of(251L, 1L << 16, 1L << 24),
                        Arbitraries.longs().between(-2, 5))
                .as(Long::sum);
        return Arbitraries.oneOf(nearLimits, Arbitraries.longs());
    }

    @Provide
    Arbitrary<Integer> shorts() {
        return Arbitraries.integers().between(0, 0xFFFF);
    }

    @Provide
    Arbitrary<byte[]> bytes() {
        return Arbitraries.bytes()
                .array(byte[].class)
                .ofMaxSize(300)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.strings().withCharRange('\1', '\ud7ff').ofMaxLength(100);
    }

    @Provide
    Arbitrary<Cell> cells() {
        Arbitrary<Long> microseconds =
                Arbitraries.oneOf(Arbitraries.just(0L), Arbitraries.longs().between(0, 999_999));
        Arbitrary<LocalDateTime> moments = Combinators.combine(
                        Arbitraries.longs().between(-30_610_224_000L, 253_402_300_799L), microseconds)
                .as((seconds, fraction) ->
                        LocalDateTime.ofEpochSecond(seconds, (int) (fraction * 1000), ZoneOffset.UTC));
        Arbitrary<String> times = Combinators.combine(
                        Arbitraries.integers().between(-3_020_399, 3_020_399), microseconds)
                .as((signed, fraction) -> {
                    int seconds = Math.abs(signed);
                    return "%s%02d:%02d:%02d.%06d"
                            .formatted(
                                    signed < 0 ? "-" : "", seconds / 3600, seconds / 60 % 60, seconds % 60, fraction);
                });
        int unsigned = ColumnDefinition.UNSIGNED;
        return Arbitraries.oneOf(
                cells(ColumnType.TINY, 0, 0, Arbitraries.bytes()),
                cells(ColumnType.TINY, unsigned, 0, Arbitraries.bytes().map(Byte::toUnsignedInt)),
                cells(ColumnType.SHORT, 0, 0, Arbitraries.shorts()),
                cells(ColumnType.SHORT, unsigned, 0, shorts()),
                cells(ColumnType.LONG, 0, 0, Arbitraries.integers()),
                cells(ColumnType.LONG, unsigned, 0, Arbitraries.integers().map(Integer::toUnsignedString)),
                cells(ColumnType.LONGLONG, 0, 0, Arbitraries.longs()),
                cells(ColumnType.LONGLONG, unsigned, 0, Arbitraries.longs().map(Long::toUnsignedString)),
                cells(
                        ColumnType.FLOAT,
                        0,
                        0,
                        Arbitraries.integers()
                                .map(Float::intBitsToFloat)
                                .filter(Float::isFinite)
                                .map(Float::doubleValue)),
                cells(
                        ColumnType.DOUBLE,
                        0,
                        0,
                        Arbitraries.longs().map(Double::longBitsToDouble).filter(Double::isFinite)),
                cells(ColumnType.NEWDECIMAL, 0, 2, Arbitraries.bigDecimals()),
                cells(ColumnType.VAR_STRING, 0, 0, names()),
                cells(ColumnType.DATE, 0, 0, moments.map(LocalDateTime::toLocalDate)),
                cells(
                        ColumnType.DATETIME,
                        0,
                        0,
                        moments.map(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss")::format)),
                cells(
                        ColumnType.TIMESTAMP,
                        0,
                        3,
                        moments.map(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS")::format)),
                cells(ColumnType.TIME, 0, 6, times));
    }

    private static Arbitrary<Cell> cells(ColumnType type, int flags, int decimals, Arbitrary<?> values) {
        return values.map(String::valueOf).injectNull(0.2).map(text -> new Cell(type, flags, decimals, text));
    }
}
