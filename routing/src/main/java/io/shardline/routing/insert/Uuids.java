package io.shardline.routing.insert;

import io.shardline.routing.placement.Literal;
import java.util.HexFormat;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Version 7 UUIDs (RFC 9562): 48 bits of milliseconds, a 12-bit counter and 62 random bits. Thread-safe. */
final class Uuids {
    private static final Uuids SHARED = new Uuids(System::currentTimeMillis);
    private static final int COUNTER_BITS = 12;
    private static final long VERSION = 0x7000;

    private final LongSupplier clockMillis;

    /** The last milliseconds and counter as one number, so that a full counter carries into the time. */
    private final AtomicLong last = new AtomicLong();

    Uuids(LongSupplier clockMillis) {
        this.clockMillis = clockMillis;
    }

    /** Greater, as text or bytes, than every earlier one of this process. */
    static UUID next() {
        return SHARED.generate();
    }

    /** The next UUID as a column of text, or of 16 bytes, takes it. */
    static Literal literal(boolean binary) {
        String text = next().toString();
        return binary ? new Literal.Bytes(HexFormat.of().parseHex(text.replace("-", "")), false) : Literal.text(text);
    }

    /** Counts on if the clock steps back: the random bits keep UUIDs unique, so nothing need wait. */
    UUID generate() {
        long stamp = last.accumulateAndGet(
                clockMillis.getAsLong() << COUNTER_BITS, (previous, now) -> Math.max(previous + 1, now));
        long high = ((stamp >>> COUNTER_BITS) << 16) | VERSION | (stamp & ((1 << COUNTER_BITS) - 1));
        // The low half of a version 4 UUID is the same variant and 62 secure random bits.
        return new UUID(high, UUID.randomUUID().getLeastSignificantBits());
    }
}
