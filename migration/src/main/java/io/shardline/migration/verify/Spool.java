package io.shardline.migration.verify;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes any number of items, from several threads, and gives them back sorted. What outgrows memory waits in a file. */
public final class Spool<T extends Spool.Item> implements AutoCloseable {
    private static final int MEMORY = 4 << 20;
    private static final int READ_AHEAD = 4 << 10;

    public interface Item {
        void write(DataOutput out) throws IOException;

        /** Roughly, in bytes of heap. */
        int weight();
    }

    public interface Reader<T> {
        T read(DataInput in) throws IOException;
    }

    /** Shows its next item without taking it. */
    public static final class Cursor<T> implements Iterator<T> {
        private final PeekingIterator<T> items;

        private Cursor(Iterator<T> items) {
            this.items = Iterators.peekingIterator(items);
        }

        @Override
        public boolean hasNext() {
            return items.hasNext();
        }

        @Override
        public T next() {
            return Objects.requireNonNull(items.next());
        }

        public T peek() {
            return Objects.requireNonNull(items.peek());
        }
    }

    private record Run(long start, int items) {}

    private final Reader<T> reader;
    private final Comparator<T> order;
    private final List<T> held = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private int weight;
    private @Nullable FileChannel file;

    public Spool(Reader<T> reader, Comparator<T> order) {
        this.reader = reader;
        this.order = order;
    }

    public synchronized void add(T item) {
        held.add(item);
        weight += item.weight();
        if (weight >= MEMORY) {
            try {
                spill();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    private void spill() throws IOException {
        if (file == null) {
            // The name goes at once, so not even kill -9 leaves rows behind.
            file = FileChannel.open(
                    Files.createTempFile("shardline-verify", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        runs.add(new Run(file.position(), held.size()));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
        held.sort(order);
        for (T item : held) {
            item.write(out);
        }
        out.flush();
        held.clear();
        weight = 0;
    }

    /** Nothing may be added while it is in use. */
    public synchronized Cursor<T> sorted() {
        held.sort(order);
        List<Iterator<T>> sources = new ArrayList<>(List.of(held.iterator()));
        if (file != null) {
            for (Run run : runs) {
                sources.add(read(file, run));
            }
        }
        return new Cursor<>(Iterators.mergeSorted(sources, order));
    }

    private Iterator<T> read(FileChannel channel, Run run) {
        DataInputStream in = new DataInputStream(new BufferedInputStream(new Tail(channel, run.start()), READ_AHEAD));
        return new AbstractIterator<>() {
            private int left = run.items();

            @Override
            protected @Nullable T computeNext() {
                try {
                    return left-- == 0 ? endOfData() : reader.read(in);
                } catch (IOException e) {
                    throw failure(e);
                }
            }
        };
    }

    @Override
    public synchronized void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException(
                "Cannot use a temporary file in " + System.getProperty("java.io.tmpdir") + ": " + cause, cause);
    }

    /** A file from some position on, which several can read at once. */
    private static final class Tail extends InputStream {
        private final FileChannel channel;
        private long position;

        Tail(FileChannel channel, long position) {
            this.channel = channel;
            this.position = position;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = channel.read(ByteBuffer.wrap(bytes, offset, length), position);
            position += Math.max(count, 0);
            return count;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }
    }
}
