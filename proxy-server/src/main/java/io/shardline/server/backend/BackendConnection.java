package io.shardline.server.backend;

import com.google.common.base.CharMatcher;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.Command;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.PacketReader;
import io.shardline.protocol.PacketWriter;
import io.shardline.protocol.SqlException;
import io.shardline.protocol.Wire;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a server. Commands queue up until {@link #flush}, and are answered in order. A failed command
 * does not stop those behind it, so never queue a write behind something that it depends on.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A channel's failures arrive in exceptionCaught and channelInactive.
public final class BackendConnection extends ChannelInboundHandlerAdapter {
    private static final byte[] NO_ARGUMENT = {};
    /** The SQLSTATE of errors after which the server hangs up: shutdown, an oversized packet and the like. */
    private static final String FATAL_STATE = "08S01";

    private static final int CONNECTION_KILLED = 1927;
    private static final String UTF8MB4 = Settings.literal("utf8mb4");

    private final Channel channel;
    private final Pool pool;
    private final RowCounting counting;
    private final PacketReader reader = new PacketReader(Integer.MAX_VALUE);
    private final PacketWriter writer;
    private final Outbox outbox;
    private final ArrayDeque<Exchange<?>> awaited = new ArrayDeque<>();
    private final LaneStatements laneStatements = new LaneStatements(this);

    private @Nullable SqlException failure;
    private Settings settings = Settings.NONE;
    private String schema = "";
    private long threadId;
    private long serverIdleLimitNanos;
    private long idleSinceNanos;
    private int otherHolders;
    private boolean outsidePool;
    private boolean holdsLock;
    private @Nullable CompletableFuture<?> tidying;

    BackendConnection(Channel channel, Pool pool, RowCounting counting) {
        this.channel = channel;
        this.pool = pool;
        this.counting = counting;
        this.writer = new PacketWriter(channel.alloc());
        this.outbox = new Outbox(channel, writer);
    }

    /** Queues a statement, and streams any rows that it gives to the sink. */
    public CompletableFuture<OkPacket> query(byte[] sql, @Nullable ResultSink sink) {
        return command(Command.QUERY, sql, new QueryExchange(sink));
    }

    /** Queues a statement of the proxy's own, which is ASCII. */
    public CompletableFuture<OkPacket> queue(String sql) {
        return query(sql.getBytes(StandardCharsets.US_ASCII), null);
    }

    /** Sends a statement of the proxy's own, behind whatever is queued. */
    public CompletableFuture<OkPacket> execute(String sql) {
        return flushed(queue(sql));
    }

    /** Queues a query of the proxy's own. */
    public CompletableFuture<CollectedRows> select(String sql) {
        CollectedRows rows = new CollectedRows();
        return query(sql.getBytes(settings.charset(Settings.CLIENT_CHARSET)), rows)
                .thenApply(ok -> rows);
    }

    public CompletableFuture<OkPacket> ping() {
        return flushed(command(Command.PING, NO_ARGUMENT, new QueryExchange(null)));
    }

    /** Sends a statement through the binary protocol, so that FLOAT values keep all their digits. Nothing may follow it until it ends. */
    public CompletableFuture<OkPacket> queryExactly(byte[] sql, ResultSink sink) {
        return prepare(sql).thenCompose(prepared -> {
            CompletableFuture<OkPacket> result = execute(prepared, out -> {}, new BinaryResult(sink));
            closeStatement(prepared);
            return result;
        });
    }

    /** Asks for the columns of a statement, which may have parameters, without running it. */
    public CompletableFuture<List<ColumnDefinition>> describe(byte[] sql) {
        return prepare(sql).thenApply(prepared -> {
            closeStatement(prepared);
            return prepared.columns();
        });
    }

    CompletableFuture<PrepareExchange.Prepared> prepare(byte[] sql) {
        return flushed(command(Command.STMT_PREPARE, sql, new PrepareExchange()));
    }

    /** Queues a prepared statement, whose rows are binary. */
    CompletableFuture<OkPacket> execute(
            PrepareExchange.Prepared prepared, Consumer<ByteBuf> parameters, ResultSink sink) {
        // No cursor, one iteration.
        parameters.accept(begin(Command.STMT_EXECUTE)
                .writeIntLE(prepared.statementId())
                .writeByte(0)
                .writeIntLE(1));
        writer.end();
        return await(new QueryExchange(sink));
    }

    void closeStatement(PrepareExchange.Prepared prepared) {
        begin(Command.STMT_CLOSE).writeIntLE(prepared.statementId());
        writer.end();
        flush();
    }

    /** Queues the SET that gives the connection these settings; null if it has them. */
    public @Nullable CompletableFuture<OkPacket> adopt(Settings wanted) {
        if (wanted.equals(settings)) {
            return null;
        }
        String set = wanted.statementFrom(settings);
        if (!CharMatcher.ascii().matchesAllOf(set)) {
            // A variable's name may be one that the last borrower's character set lacks.
            queue("SET " + Settings.assignment(Settings.CLIENT_CHARSET, UTF8MB4));
            set = wanted.statementFrom(settings.with(Map.of(Settings.CLIENT_CHARSET, UTF8MB4)));
        }
        CompletableFuture<OkPacket> applied = query(set.getBytes(StandardCharsets.UTF_8), null);
        settings = wanted;
        return applied.whenComplete((ok, error) -> {
            if (error != null) {
                close();
            }
        });
    }

    /** Records what a statement did, or may have done, to the connection's variables. */
    public void noteVariables(Map<String, String> changes) {
        settings = settings.with(changes);
    }

    /** Makes a schema the current database. */
    public CompletableFuture<?> use(String name) {
        if (name.equals(schema)) {
            return CompletableFuture.completedFuture(name);
        }
        byte[] encoded = name.getBytes(settings.charset(Settings.CLIENT_CHARSET));
        return flushed(command(Command.INIT_DB, encoded, new QueryExchange(null)))
                .thenRun(() -> schema = name);
    }

    private <T> CompletableFuture<T> command(int command, byte[] argument, Exchange<T> exchange) {
        if (failure == null) {
            begin(command).writeBytes(argument);
            writer.end();
        }
        return await(exchange);
    }

    private ByteBuf begin(int command) {
        writer.setSequence(0);
        return writer.begin().writeByte(command);
    }

    <T> CompletableFuture<T> await(Exchange<T> exchange) {
        if (failure == null) {
            awaited.add(exchange);
        } else {
            exchange.outcome.completeExceptionally(failure);
        }
        return exchange.outcome;
    }

    /** Sends a handshake packet, {@code step} sequence numbers after the server's last. */
    void answer(int step, Consumer<ByteBuf> payload) {
        writer.setSequence(reader.sequence() + step);
        payload.accept(writer.begin());
        writer.end();
        outbox.sendNow();
    }

    void startTls(SslHandler tls) {
        // Bytes that arrived in the clear must not be taken for the server's answer inside TLS.
        reader.takeUnread().release();
        channel.pipeline().addFirst(tls);
    }

    private <T> CompletableFuture<T> flushed(CompletableFuture<T> queued) {
        flush();
        return queued;
    }

    public void flush() {
        outbox.sendSoon();
    }

    /** Stops or resumes reading, so that the server waits for a slow client. */
    public void setPaused(boolean paused) {
        if (channel.config().isAutoRead() == paused) {
            channel.config().setAutoRead(!paused);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        reader.add((ByteBuf) bytes);
        for (ByteBuf payload = reader.next(); payload != null && failure == null; payload = reader.next()) {
            Exchange<?> exchange = awaited.peek();
            if (exchange == null) {
                // A server that hangs up on an idle connection may say why first.
                close();
            } else {
                deliver(exchange, payload);
            }
        }
        Exchange<?> unfinished = awaited.peek();
        if (unfinished != null) {
            unfinished.caughtUp();
        }
    }

    private <T> void deliver(Exchange<T> exchange, ByteBuf payload) {
        if (Wire.peek(payload) == OkPacket.ERROR_HEADER) {
            SqlException error = SqlException.read(payload, settings.charset(Settings.RESULTS_CHARSET));
            if (error.sqlState().equals(FATAL_STATE) || error.code() == CONNECTION_KILLED) {
                // Passed on as it is, the error would make drivers drop their connection to the proxy.
                fail(lost(": " + error.getMessage()));
            } else {
                awaited.remove();
                exchange.outcome.completeExceptionally(error);
            }
            return;
        }
        T result = exchange.accept(payload);
        if (result != null) {
            awaited.remove();
            exchange.outcome.complete(result);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Throwable root = cause.getCause() instanceof IOException wrapped ? wrapped : cause;
        fail(root instanceof IOException ? lost(": " + root.getMessage()) : Failures.toError(cause));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        fail(lost(""));
        reader.release();
    }

    private SqlException lost(String detail) {
        return ErrorCode.CONNECTION_LOST.exception(endpoint(), detail);
    }

    /** Hangs up, which rolls back any transaction that is not prepared. Queued commands fail. */
    public void close() {
        if (failure == null && awaited.isEmpty()) {
            // Without it, the server logs an aborted connection.
            begin(Command.QUIT);
            writer.end();
            outbox.sendNow();
        }
        fail(lost(""));
    }

    void fail(SqlException error) {
        if (failure != null) {
            return;
        }
        failure = error;
        channel.close();
        outbox.sendNow();
        for (Exchange<?> exchange = awaited.poll(); exchange != null; exchange = awaited.poll()) {
            exchange.outcome.completeExceptionally(error);
        }
    }

    /** Gives the connection back, outside any transaction. Every borrower calls it once, even after {@link #close}. */
    public void release() {
        if (otherHolders > 0) {
            otherHolders--;
            setPaused(false);
            return;
        }
        if (tidying != null && !tidying.isDone()) {
            tidying.whenComplete((done, failed) -> release());
            return;
        }
        if (outsidePool) {
            outsidePool = false;
            pool.readmit();
        }
        if (isBusy()) {
            close();
        }
        setPaused(false);
        idleSinceNanos = System.nanoTime();
        pool.release(this);
    }

    /** Makes {@link #release} wait for these queued commands, rather than close a busy connection. */
    public void tidyUp(CompletableFuture<?> commands) {
        tidying = commands;
    }

    /** Adds a holder, who must {@link #release} it too. */
    public BackendConnection retain() {
        otherHolders++;
        return this;
    }

    /** Stops counting against the pool's size until its last holder releases it. Fails if too many have done so. */
    public void leavePool() {
        if (!outsidePool) {
            pool.excuse(this);
            outsidePool = true;
            holdsLock = false;
        }
    }

    /** Queues the taking of the proxy's one named lock for this connection, unless it is known to be held. */
    public void holdLock(Supplier<String> name) {
        if (!holdsLock) {
            queue("DO GET_LOCK('" + name.get() + "', 0)")
                    .whenComplete((ok, error) ->
                            // A session that keeps the connection may release all its locks.
                            holdsLock = error == null && !outsidePool);
        }
    }

    public boolean isOpen() {
        return failure == null;
    }

    public boolean isBusy() {
        return !awaited.isEmpty();
    }

    public Endpoint endpoint() {
        return pool.endpoint();
    }

    /** The server's id for this connection. */
    public long threadId() {
        return threadId;
    }

    public Settings settings() {
        return settings;
    }

    void loggedIn(long id, long idleLimitNanos) {
        threadId = id;
        serverIdleLimitNanos = idleLimitNanos;
    }

    boolean isIdleTooLong(long nowNanos, long poolLimitNanos) {
        return nowNanos - idleSinceNanos > Math.min(poolLimitNanos, serverIdleLimitNanos);
    }

    LaneStatements laneStatements() {
        return laneStatements;
    }

    RowCounting counting() {
        return counting;
    }

    Channel channel() {
        return channel;
    }
}
