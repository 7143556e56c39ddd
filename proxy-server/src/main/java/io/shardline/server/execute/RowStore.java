package io.shardline.server.execute;

import com.google.common.collect.AbstractIterator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.SqlException;
import io.shardline.protocol.TextRows;
import io.shardline.routing.plan.StoredRows;
import io.shardline.server.backend.Failures;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a step's result: its start in memory, the rest in a temporary file. */
@SuppressWarnings("FutureReturnValueIgnored") // Writes are awaited through a field.
final class RowStore implements ResultStream, StoredRows {
    private static final int CHUNK_BYTES = 256 << 10;
    private static final int CHUNKS_IN_MEMORY = 4;
    private static final int MAX_PENDING_WRITES = 4;

    /** Length-prefixed rows. */
    private record Chunk(byte @Nullable [] bytes, long offset, int length) {}

    private final SpillFile file;
    private final IntConsumer charge;
    private final Consumer<SqlException> stop;
    private final List<Chunk> chunks = new ArrayList<>();
    private List<ColumnDefinition> columns = List.of();
    // On the heap and unpooled, so the collector frees it.
    private ByteBuf tail = Unpooled.buffer();
    private CompletableFuture<?> written = CompletableFuture.completedFuture(null);
    private @Nullable Runnable onReady;
    private @Nullable SqlException failure;
    private List<SqlException> warnings = List.of();
    private long count;
    private long bytes;
    private int pendingWrites;
    private boolean exactFloats;
    private boolean rounded;

    /**
     * @param charge told the size of each row; may refuse it by throwing
     * @param stop ends the query, when its rows cannot be kept
     */
    RowStore(SpillFile file, IntConsumer charge, Consumer<SqlException> stop) {
        this.file = file;
        this.charge = charge;
        this.stop = stop;
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = definitions;
        rounded = !exactFloats && definitions.stream().anyMatch(column -> column.type() == ColumnType.FLOAT);
    }

    @Override
    public void row(ByteBuf row) {
        if (rounded || failure != null) {
            return;
        }
        int length = row.readableBytes();
        try {
            charge.accept(length);
        } catch (SqlException refused) {
            fail(refused);
            return;
        }
        count++;
        bytes += length;
        tail.writeInt(length).writeBytes(row);
        if (tail.writerIndex() >= CHUNK_BYTES) {
            endChunk(chunks.size() >= CHUNKS_IN_MEMORY);
        }
    }

    private void endChunk(boolean spill) {
        int length = tail.writerIndex();
        chunks.add(new Chunk(spill ? null : tail.array(), file.size(), length));
        if (spill) {
            pendingWrites++;
            written = CompletableFuture.allOf(
                    written, file.append(tail.array(), length).handle((offset, error) -> wrote(error)));
        }
        tail = Unpooled.buffer(length < CHUNK_BYTES ? 0 : CHUNK_BYTES + CHUNK_BYTES / 8);
    }

    private int wrote(@Nullable Throwable error) {
        pendingWrites--;
        if (error != null) {
            fail(Failures.toError(error));
        }
        Runnable waiting = onReady;
        onReady = null;
        if (waiting != null) {
            whenReady(waiting);
        }
        return pendingWrites;
    }

    private void fail(SqlException error) {
        if (failure == null) {
            failure = error;
            stop.accept(error);
        }
    }

    @Override
    public boolean isReady() {
        return pendingWrites < MAX_PENDING_WRITES;
    }

    @Override
    public void whenReady(Runnable action) {
        if (isReady()) {
            action.run();
        } else {
            onReady = action;
        }
    }

    @Override
    public boolean needsExactFloats() {
        return exactFloats;
    }

    /**
     * Fills this store. Exact FLOAT values take the slower binary protocol, so a query that may be repeated is first run
     * in the hope that it has none.
     */
    <T> CompletableFuture<T> fill(boolean repeatable, Supplier<CompletableFuture<T>> query) {
        exactFloats = !repeatable;
        return query.get().thenCompose(done -> rounded ? fill(false, query) : CompletableFuture.completedFuture(done));
    }

    /** Completes when the rows can be read. */
    CompletableFuture<StoredRows> complete(List<SqlException> given) {
        warnings = given;
        endChunk(false);
        return written.thenApply(done -> {
            if (failure != null) {
                throw failure;
            }
            return this;
        });
    }

    @Override
    public List<ColumnDefinition> columns() {
        return columns;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public List<SqlException> warnings() {
        return warnings;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public Iterator<List<byte @Nullable []>> iterator() {
        Iterator<Chunk> rest = chunks.iterator();
        return new AbstractIterator<>() {
            private ByteBuf rows = Unpooled.EMPTY_BUFFER;

            @Override
            protected @Nullable List<byte @Nullable []> computeNext() {
                while (!rows.isReadable() && rest.hasNext()) {
                    rows = load(rest.next());
                }
                return rows.isReadable() ? TextRows.read(rows.readSlice(rows.readInt())) : endOfData();
            }
        };
    }

    private ByteBuf load(Chunk chunk) {
        byte[] kept = chunk.bytes();
        return Unpooled.wrappedBuffer(
                kept != null ? kept : file.readNow(chunk.offset(), chunk.length()), 0, chunk.length());
    }
}
