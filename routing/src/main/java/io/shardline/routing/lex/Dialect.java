package io.shardline.routing.lex;

import io.shardline.protocol.CharacterSet;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that decides how a server reads a statement's bytes. */
public final class Dialect {
    private static final int FIRST_UNSIGNED_MARIADB = 110500;

    private final CharacterSet charset;
    private final int modes;
    private final ServerVersion version;
    private final @Nullable ZoneRules zone;
    private final int hash;

    public Dialect(CharacterSet charset, Set<SqlMode> modes, ServerVersion version) {
        this(charset, modes, version, null);
    }

    public Dialect(CharacterSet charset, Set<SqlMode> modes, ServerVersion version, @Nullable ZoneRules zone) {
        this.zone = zone;
        this.charset = charset;
        this.modes = modes.stream().mapToInt(Dialect::bit).sum();
        this.version = version;
        this.hash = Objects.hash(charset, this.modes, version, zone);
    }

    public CharacterSet charset() {
        return charset;
    }

    public ServerVersion version() {
        return version;
    }

    /** The time zone in which a TIMESTAMP is spelled; null if its rules are not known. */
    public @Nullable ZoneRules zone() {
        return zone;
    }

    /** The zone that a value of {@code time_zone} names; null for SYSTEM, and for a name that only the server knows. */
    public static @Nullable ZoneRules zoneNamed(String name) {
        try {
            return ZoneId.of(name.replaceFirst("^([+-])(\\d:)", "$10$2")).getRules();
        } catch (DateTimeException unknown) {
            return null;
        }
    }

    /** The first second since 1970 that a TIMESTAMP cannot hold. */
    public static long endOfTimestamps(ServerVersion version) {
        return 1L << (version.mariaDb() && version.number() >= FIRST_UNSIGNED_MARIADB ? 32 : 31);
    }

    public boolean has(SqlMode mode) {
        return (modes & bit(mode)) != 0;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave this object.
    private static int bit(SqlMode mode) {
        return 1 << mode.ordinal();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Dialect that
                && charset == that.charset
                && modes == that.modes
                && version.equals(that.version)
                && Objects.equals(zone, that.zone);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
