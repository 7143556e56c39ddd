package io.shardline.server.admin;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A column of a view of {@code T}s. Its values are null, or of its type's class. */
public record Column<T>(String name, Type type, Reader<T, Object> value) {
    public static final int DECIMALS = 3;

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    public enum Type {
        /** A {@link String}. */
        TEXT,
        /** A {@link Long}. */
        WHOLE,
        /** A {@link BigDecimal} with {@link #DECIMALS} places. */
        DECIMAL
    }

    /** A property that a row may lack. */
    public interface Reader<T, V> {
        @Nullable
        V of(T row);
    }

    static <T> Column<T> text(String name, Reader<T, Object> reader) {
        return of(name, Type.TEXT, reader, Object::toString);
    }

    static <T> Column<T> whole(String name, Reader<T, Number> reader) {
        return of(name, Type.WHOLE, reader, Number::longValue);
    }

    static <T> Column<T> decimal(String name, Reader<T, Double> reader) {
        return of(name, Type.DECIMAL, reader, Column::rounded);
    }

    static <T> Column<T> seconds(String name, Reader<T, Duration> reader) {
        return of(name, Type.DECIMAL, reader, time -> rounded((double) time.toMillis() / 1e3));
    }

    static <T> Column<T> utc(String name, Reader<T, Instant> reader) {
        return of(name, Type.TEXT, reader, TIME::format);
    }

    private static <T, V> Column<T> of(String name, Type type, Reader<T, V> reader, Function<V, Object> convert) {
        return new Column<>(name, type, row -> {
            V value = reader.of(row);
            return value == null ? null : convert.apply(value);
        });
    }

    private static BigDecimal rounded(double number) {
        return BigDecimal.valueOf(number).setScale(DECIMALS, RoundingMode.HALF_UP);
    }
}
