package io.shardline.routing.lex;

import io.shardline.protocol.CharacterSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that decides how a server reads a statement's bytes. */
public final class Dialect {
    private final CharacterSet charset;
    private final int modes;
    private final ServerVersion version;
    private final int hash;

    public Dialect(CharacterSet charset, Set<SqlMode> modes, ServerVersion version) {
        this.charset = charset;
        this.modes = modes.stream().mapToInt(Dialect::bit).sum();
        this.version = version;
        this.hash = Objects.hash(charset, this.modes, version);
    }

    public CharacterSet charset() {
        return charset;
    }

    public ServerVersion version() {
        return version;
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
                && version.equals(that.version);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
