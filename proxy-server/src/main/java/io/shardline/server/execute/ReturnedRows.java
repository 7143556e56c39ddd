package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.insert.Returning;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds back what the writes of a statement with RETURNING give, and sends it as one result once all have succeeded. */
final class ReturnedRows implements ResultStream {
    private final ResultStream client;
    private final RowSpool spool;
    private List<ColumnDefinition> columns = List.of();
    private long count;
    private @Nullable Runnable waiting;

    private ReturnedRows(ResultStream client, SpillFile file) {
        this.client = client;
        this.spool = new RowSpool(1, file, this::progress);
    }

    static boolean areExpected(Route route, Tokens statement) {
        if (route instanceof Route.Write write) {
            return write.reply().returnsRows();
        }
        boolean mayWrite =
                route instanceof Route.Atomic || route instanceof Route.NeedsIds || route instanceof Route.Instead;
        return mayWrite && Returning.start(statement, 0) < statement.count();
    }

    static CompletableFuture<OkPacket> around(
            Session session, Services services, Call call, Function<Call, CompletableFuture<OkPacket>> write) {
        SpillFile file = new SpillFile(services.files(), session.client().loop());
        ReturnedRows rows = new ReturnedRows(call.out(), file);
        return Failures.attempt(() -> write.apply(call.step(call.statement(), rows)))
                // MariaDB gives no result for a DELETE that cannot match.
                .thenCompose(ok -> rows.columns.isEmpty()
                        ? CompletableFuture.completedFuture(ok)
                        : rows.replay().thenApply(sent -> {
                            session.history().returned(rows.count);
                            return new OkPacket(0, 0, ok.status(), ok.warnings(), OkPacket.EMPTY.info());
                        }))
                .whenComplete((ok, failure) -> file.close());
    }

    /**
     * Runs a write's pieces, and passes on their rows in the order of the pieces, whichever server ran first.
     *
     * @param returning all that give rows, of which only the counted ones' matter
     */
    static CompletableFuture<Void> run(
            Execution execution, List<Piece> counted, List<Piece> returning, ResultStream out) {
        // Several pieces have the rows of one packet or batch, so those fit in memory.
        List<List<byte[]>> later = new ArrayList<>();
        returning.get(0).sendRowsTo(new Relay(execution, returning.get(0), out));
        for (Piece piece : returning.subList(1, returning.size())) {
            List<byte[]> rows = new ArrayList<>();
            later.add(rows);
            piece.sendRowsTo(new Piece.Receiver() {
                @Override
                public void columns(List<ColumnDefinition> same) {}

                @Override
                public void row(ByteBuf row) {
                    if (counted.size() > 1) {
                        rows.add(ByteBufUtil.getBytes(row));
                    }
                }
            });
        }
        return execution
                .runPieces(out.needsExactFloats() ? Leg.Pace.EXACT_FLOATS : Leg.Pace.STEPWISE)
                .thenRun(() -> later.forEach(rows -> rows.forEach(row -> out.row(Unpooled.wrappedBuffer(row)))));
    }

    private CompletableFuture<Void> replay() {
        CompletableFuture<Void> sent = new CompletableFuture<>();
        spool.end();
        client.columns(columns);
        replay(sent);
        return sent;
    }

    private void replay(CompletableFuture<Void> sent) {
        try {
            for (byte[] row; client.isReady() && (row = spool.poll()) != null; ) {
                client.row(Unpooled.wrappedBuffer(row));
            }
            if (spool.ended()) {
                sent.complete(null);
                return;
            }
            client.caughtUp();
            if (client.isReady()) {
                waiting = () -> replay(sent);
            } else {
                client.whenReady(() -> replay(sent));
            }
        } catch (SqlException lost) {
            sent.completeExceptionally(lost);
        }
    }

    private void progress() {
        Runnable action = waiting;
        waiting = null;
        if (action != null) {
            action.run();
        }
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = columns.isEmpty() ? definitions : columns;
    }

    @Override
    public void row(ByteBuf row) {
        count++;
        spool.add(row);
    }

    @Override
    public boolean isReady() {
        return !spool.isFull();
    }

    @Override
    public void whenReady(Runnable action) {
        waiting = action;
    }

    @Override
    public boolean needsExactFloats() {
        return client.needsExactFloats();
    }
}
