package io.shardline.migration.verify;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;

/** A key with the sum of its rows' {@linkplain Pairing#content contents} on each side, 0 where there is no row. */
record Suspect(RowKey key, long source, long target) implements Spool.Item {
    static Spool<Suspect> spool() {
        return new Spool<>(Suspect::read, Comparator.comparing(Suspect::key));
    }

    private static Suspect read(DataInput in) throws IOException {
        return new Suspect(RowKey.read(in), in.readLong(), in.readLong());
    }

    @Override
    public void write(DataOutput out) throws IOException {
        key.write(out);
        out.writeLong(source);
        out.writeLong(target);
    }

    @Override
    public int weight() {
        return 32 + key.weight();
    }
}
