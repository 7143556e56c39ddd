package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.merge.MergedRows;
import io.shardline.routing.merge.RowSource;
import io.shardline.server.backend.Failures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Feeds shards' rows to a merge, and its rows to the client, as fast as the slower side allows.
 *
 * <p>An input that is ahead stops its connection. But when the merge needs every input, one that has others waiting
 * behind it on its connection must be read to its end, so it spills to disk instead.
 *
 * <p>The client gets nothing, not even columns, until the merge has a row that it will stand by. So a merge that declines
 * leaves room for another way to answer.
 */
final class MergePump implements Delivery {
    private final Execution execution;
    private final List<Piece> pieces;
    private final Merge merge;
    private final ResultStream out;
    private final SpillFile spillFile;
    private final List<Input> inputs = new ArrayList<>();
    private final List<Input> paused = new ArrayList<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private @Nullable MergedRows merged;

    /** The rows of a tentative merge. */
    private @Nullable RowSpool heldBack;

    private List<ColumnDefinition> firstColumns = List.of();
    private String firstShard = "";
    private long rows = NO_RESULT;
    private long mergeNanos;

    MergePump(Execution execution, List<Piece> pieces, Merge merge, ResultStream out) {
        this.execution = execution;
        this.pieces = pieces;
        this.merge = out.needsExactFloats() ? merge.withAllDigits() : merge;
        this.out = out;
        this.spillFile = new SpillFile(execution.services().files(), execution.loop());
    }

    @Override
    public CompletableFuture<Void> run(Leg.Pace pace) {
        for (Piece piece : pieces) {
            boolean spills = merge.needsEveryInput() && piece.holdsUpOthers();
            Input input = new Input(piece, new RowSpool(pieces.size(), spills ? spillFile : null, this::pump));
            inputs.add(input);
            piece.sendRowsTo(input);
        }
        execution.whenFailed(() -> drained.complete(null));
        return execution
                .runPieces(pace)
                .thenCompose(read -> merged == null ? CompletableFuture.completedFuture(null) : drained)
                .thenRun(execution::requireNoFailure)
                .whenComplete((done, failure) -> {
                    spillFile.close();
                    execution.services().metrics().merged(mergeNanos);
                });
    }

    @Override
    public long rows() {
        return rows;
    }

    /** What FOUND_ROWS() is to give, if the merge knows. */
    OptionalLong found() {
        return merged == null ? OptionalLong.empty() : merged.found();
    }

    private void open(List<ColumnDefinition> columns, Piece from) {
        List<RowSource> sources =
                inputs.stream().<RowSource>map(input -> input.spool).toList();
        merged = merge.open(
                LogicalNames.in(columns, from.statement(), execution.session().resultEncoding()), sources);
        firstColumns = columns;
        firstShard = from.statement().shard().name();
        heldBack = merge.isTentative() ? new RowSpool(1, spillFile, this::pump) : null;
    }

    /** Tables differ while a schema change goes round the shards. Types may differ anyway, with each server's plan. */
    private void requireSameColumns(List<ColumnDefinition> columns, Piece from) {
        boolean same = columns.size() == firstColumns.size();
        for (int i = 0; same && i < columns.size(); i++) {
            byte[] name = columns.get(i).originalName();
            byte[] firstName = firstColumns.get(i).originalName();
            same = Arrays.equals(columns.get(i).name(), firstColumns.get(i).name())
                    || name.length == 0
                    || Arrays.equals(name, firstName);
        }
        if (!same) {
            throw ErrorCode.SHARDS_DIFFER.exception(
                    firstShard, from.statement().shard().name());
        }
    }

    private void pump() {
        MergedRows source = merged;
        if (source == null || drained.isDone()) {
            return;
        }
        RowSpool held = heldBack;
        RowSource result = held == null ? source : held;
        long start = System.nanoTime();
        try {
            if (held == null || holdBack(source, held)) {
                deliver(result, source.columns());
            }
        } catch (RuntimeException e) {
            execution.fail(Failures.toError(e));
            return;
        } finally {
            mergeNanos += System.nanoTime() - start;
        }
        boolean ended = source.ended();
        paused.removeIf(input -> input.resumeIf(ended || !input.spool.isFull()));
        if (result.ended()) {
            begin(source.columns());
            drained.complete(null);
        } else if (!out.isReady()) {
            out.whenReady(this::pump);
        }
    }

    /** Returns whether the merge has ended. */
    private static boolean holdBack(RowSource source, RowSpool held) {
        while (!held.isFull()) {
            byte[] row = source.poll();
            if (row == null) {
                break;
            }
            held.add(Unpooled.wrappedBuffer(row));
        }
        if (source.ended()) {
            held.end();
        }
        return source.ended() || held.isBroken();
    }

    private void deliver(RowSource source, List<ColumnDefinition> columns) {
        while (out.isReady()) {
            byte[] row = source.poll();
            if (row == null) {
                return;
            }
            begin(columns);
            rows++;
            out.row(row);
        }
    }

    private void begin(List<ColumnDefinition> columns) {
        if (rows == NO_RESULT) {
            rows = 0;
            out.columns(columns);
        }
    }

    private final class Input implements Piece.Receiver {
        private final Piece piece;
        private final RowSpool spool;

        Input(Piece piece, RowSpool spool) {
            this.piece = piece;
            this.spool = spool;
        }

        @Override
        public void columns(List<ColumnDefinition> columns) {
            if (!drained.isDone()) {
                try {
                    if (merged == null) {
                        open(columns, piece);
                    } else {
                        requireSameColumns(columns, piece);
                    }
                } catch (RuntimeException e) {
                    execution.fail(Failures.toError(e));
                }
            }
        }

        @Override
        public void row(ByteBuf row) {
            if (!drained.isDone()) {
                spool.add(row);
            }
        }

        @Override
        public void caughtUp() {
            pump();
            if (!drained.isDone() && spool.isFull() && !paused.contains(this)) {
                paused.add(this);
                piece.connection().setPaused(true);
            }
        }

        @Override
        public void ended() {
            paused.remove(this);
            spool.end();
            pump();
        }

        boolean resumeIf(boolean welcome) {
            if (welcome) {
                piece.connection().setPaused(false);
            }
            return welcome;
        }
    }
}
