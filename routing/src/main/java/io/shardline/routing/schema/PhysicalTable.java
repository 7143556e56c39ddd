package io.shardline.routing.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.SqlText;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A real table on a shard. Its byte arrays are UTF-8, shared, and not to be changed. */
public final class PhysicalTable {
    private final Shard shard;
    private final String name;
    private final String logicalName;
    private final byte[] qualifiedName;
    private final boolean ascii;
    private final byte[] schemaBytes;
    private final byte[] nameBytes;
    private final byte[] logicalDatabaseBytes;
    private final byte[] logicalNameBytes;
    private final int hash;
    private final int number;

    public PhysicalTable(Shard shard, String name, String logicalName) {
        this(shard, name, logicalName, -1);
    }

    PhysicalTable(Shard shard, String name, String logicalName, int number) {
        this.number = number;
        this.shard = shard;
        this.name = name;
        this.logicalName = logicalName;
        String qualified = SqlText.quoteName(shard.schema()) + "." + SqlText.quoteName(name);
        this.qualifiedName = qualified.getBytes(UTF_8);
        this.ascii = qualifiedName.length == qualified.length();
        this.schemaBytes = shard.schema().getBytes(UTF_8);
        this.nameBytes = name.getBytes(UTF_8);
        this.logicalDatabaseBytes = shard.database().getBytes(UTF_8);
        this.logicalNameBytes = logicalName.getBytes(UTF_8);
        this.hash = Objects.hash(shard, name);
    }

    public Shard shard() {
        return shard;
    }

    public String name() {
        return name;
    }

    public String logicalName() {
        return logicalName;
    }

    /** Its index in its logical table, if that has several on this shard; else -1. */
    public int number() {
        return number;
    }

    /** The quoted schema and name. */
    public byte[] qualifiedName() {
        return qualifiedName;
    }

    /** The quoted schema and name, for a statement in this character set. */
    public byte[] qualifiedName(CharacterSet charset) {
        return ascii ? qualifiedName : new String(qualifiedName, UTF_8).getBytes(charset.java());
    }

    public byte[] schemaBytes() {
        return schemaBytes;
    }

    public byte[] nameBytes() {
        return nameBytes;
    }

    public byte[] logicalDatabaseBytes() {
        return logicalDatabaseBytes;
    }

    public byte[] logicalNameBytes() {
        return logicalNameBytes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this
                || (other instanceof PhysicalTable that && name.equals(that.name) && shard.equals(that.shard));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return shard.schema() + "." + name;
    }
}
