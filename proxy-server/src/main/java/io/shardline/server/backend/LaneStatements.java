package io.shardline.server.backend;

import io.shardline.protocol.OkPacket;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The statements that lanes have prepared on one connection, which spares the server their parsing. */
@SuppressWarnings("FutureReturnValueIgnored") // A statement that cannot be prepared is sent as text.
final class LaneStatements {
    private static final int MAX_STATEMENTS = 1024;
    private static final long UNUSED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final class Statement {
        /** A server reads a statement in the modes and character sets that it was prepared under. */
        final Settings settings;

        /** Null while it is being prepared, and if its rows must come as text. */
        PrepareExchange.@Nullable Prepared prepared;

        long usedNanos;

        Statement(Settings settings, long usedNanos) {
            this.settings = settings;
            this.usedNanos = usedNanos;
        }
    }

    private final BackendConnection connection;
    /** By template, the least recently used first. */
    private final Map<ByteBuffer, Statement> statements = new LinkedHashMap<>(16, 0.75f, true);

    private long sweptNanos = System.nanoTime();

    LaneStatements(BackendConnection connection) {
        this.connection = connection;
    }

    /** Queues a read. Whatever else it takes is queued before it, so the connection is quiet once its reads have ended. */
    CompletableFuture<OkPacket> send(LaneRead read, PrepareAllowance allowance) {
        if (read.sentNanos() - sweptNanos > UNUSED_NANOS) {
            makeRoom(read.sentNanos());
        }
        byte[] template = Parameters.template(read.key(), read.sql());
        if (template == null) {
            return connection.query(read.sql(), read);
        }
        ByteBuffer name = ByteBuffer.wrap(template);
        Statement statement = statements.get(name);
        if (statement != null && statement.settings.equals(connection.settings())) {
            statement.usedNanos = read.sentNanos();
            PrepareExchange.Prepared prepared = statement.prepared;
            if (prepared != null) {
                read.expectBinaryRow(() -> forget(name, statement));
                return connection.execute(prepared, out -> Parameters.write(read.key(), out), read);
            }
        } else if (allowance.grants(name.hashCode(), connection, read.sentNanos())) {
            if (statement != null) {
                forget(name, statement);
            }
            prepare(template, read);
        }
        return connection.query(read.sql(), read);
    }

    private void makeRoom(long nowNanos) {
        sweptNanos = nowNanos;
        while (!statements.isEmpty()) {
            Map.Entry<ByteBuffer, Statement> oldest =
                    statements.entrySet().iterator().next();
            if (statements.size() < MAX_STATEMENTS && nowNanos - oldest.getValue().usedNanos < UNUSED_NANOS) {
                break;
            }
            forget(oldest.getKey(), oldest.getValue());
        }
    }

    private void prepare(byte[] template, LaneRead read) {
        makeRoom(read.sentNanos());
        ByteBuffer name = ByteBuffer.wrap(template);
        Statement statement = new Statement(connection.settings(), read.sentNanos());
        statements.put(name, statement);
        connection.prepare(template).whenComplete((prepared, failure) -> {
            if (failure != null) {
                forget(name, statement);
            } else if (statement.equals(statements.get(name)) && answersAsText(prepared, read)) {
                statement.prepared = prepared;
            } else {
                connection.closeStatement(prepared);
            }
        });
    }

    /** A server gives its parser's warnings only once, and takes a stray question mark for a further parameter. */
    private static boolean answersAsText(PrepareExchange.Prepared prepared, LaneRead read) {
        return prepared.header().warnings() == 0
                && prepared.header().parameters() == read.key().values().length
                && LaneRead.takesBinaryRow(prepared.columns());
    }

    private void forget(ByteBuffer name, Statement statement) {
        if (statements.remove(name, statement) && statement.prepared != null) {
            connection.closeStatement(statement.prepared);
        }
    }
}
