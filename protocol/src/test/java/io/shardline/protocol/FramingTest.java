package io.shardline.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramingTest {
    private static final int MAX = 0xFFFFFF;

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final Random random = new Random(1);

    @ParameterizedTest
    @ValueSource(ints = {MAX - 1, MAX, MAX + 1, 2 * MAX})
    void payloadsOfSeveralPacketsAreJoinedAndLeakNothing(int length) {
        List<byte[]> sent = List.of(bytes(5), bytes(length), bytes(7));
        PacketWriter writer = new PacketWriter(allocator);
        for (byte[] payload : sent) {
            writer.begin().writeBytes(payload);
            writer.end();
        }
        ByteBuf stream = writer.take();

        PacketReader reader = new PacketReader(Integer.MAX_VALUE);
        List<byte[]> received = new ArrayList<>();
        while (stream.isReadable()) {
            reader.add(stream.readBytes(Math.min(stream.readableBytes(), 1 + random.nextInt(3 + length / 20))));
            for (ByteBuf payload = reader.next(); payload != null; payload = reader.next()) {
                received.add(ByteBufUtil.getBytes(payload));
            }
        }
        stream.release();

        assertThat(Arrays.deepEquals(received.toArray(), sent.toArray())).isTrue();
        assertThat(reader.sequence()).isEqualTo(2 + length / MAX);
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Test
    void anOversizedPayloadIsRefusedFromItsHeaderAlone() {
        PacketReader reader = new PacketReader(100);
        reader.add(Unpooled.buffer().writeIntLE(101));

        assertThatThrownBy(reader::next).hasMessageContaining("max_allowed_packet");
    }

    @Test
    void anUnfinishedPayloadIsNotSent() {
        PacketWriter writer = new PacketWriter(allocator);
        writer.begin().writeByte(1);
        writer.begin().writeByte(2);
        writer.end();
        writer.begin().writeByte(3);

        assertThat(ByteBufUtil.hexDump(writer.take())).isEqualTo("0100000002");
    }

    @Test
    void aStringLongerThanItsPacketAllocatesNothing() {
        ByteBuf buffer = Unpooled.buffer();
        Wire.writeLength(buffer, Integer.MAX_VALUE);

        assertThatThrownBy(() -> Wire.readString(buffer)).hasMessageContaining("Malformed");
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
