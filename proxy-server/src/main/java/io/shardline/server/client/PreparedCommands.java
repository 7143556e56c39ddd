package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.PrepareOk;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.backend.Failures;
import io.shardline.server.execute.ResultStream;
import io.shardline.server.execute.SpillFile;
import io.shardline.server.execute.StatementExecutor;
import io.shardline.server.session.Session;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The COM_STMT commands of one session. Each method borrows the payload after the command byte. */
final class PreparedCommands {
    /** Each may keep some rows in memory, and a file open. */
    private static final int MAX_CURSORS = 512;

    private static final int MAX_PARAMETERS = 0xFFFF;
    private static final int CURSOR_READ_ONLY = 1;
    private static final ColumnDefinition PARAMETER = ColumnDefinition.computed(
            new byte[] {'?'}, ColumnType.VAR_STRING, ColumnDefinition.BINARY_COLLATION, 0, ColumnDefinition.BINARY);

    private final ClientWriter writer;
    private final StatementExecutor executor;
    private final Session session;
    private final Executor files;
    private final Map<Integer, PreparedStatement> statements = new HashMap<>();
    private final Turn turn;
    /** Those that may have an open cursor. */
    private final Set<PreparedStatement> withCursors = new HashSet<>();

    private int lastId;

    PreparedCommands(ClientWriter writer, StatementExecutor executor, Turn turn, Executor files) {
        this.turn = turn;
        this.writer = writer;
        this.executor = executor;
        this.session = executor.session();
        this.files = files;
    }

    CompletableFuture<?> prepare(ByteBuf payload) {

        Tokens tokens = Lexer.lex(ByteBufUtil.getBytes(payload), 0, session.dialect());
        tokens.requireLast();
        if (Marker.allOf(tokens, 0).length > MAX_PARAMETERS) {
            throw ErrorCode.TOO_MANY_PLACEHOLDERS.exception();
        }
        return turn.run(tokens, () -> executor.describe(tokens)).thenAccept(columns -> {
            PreparedStatement statement =
                    new PreparedStatement(tokens, session.context().database(), columns, session.preparedMemory());
            do {
                lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
            } while (statements.putIfAbsent(lastId, statement) != null);
            new PrepareOk(lastId, columns.size(), statement.parameterCount(), 0).write(writer.begin());
            writer.end();
            writeDefinitions(Collections.nCopies(statement.parameterCount(), PARAMETER));
            writeDefinitions(columns);
        });
    }

    private void writeDefinitions(List<ColumnDefinition> definitions) {
        if (!definitions.isEmpty()) {
            writer.definitions(definitions);
            writer.endDefinitions(session.status());
        }
    }

    CompletableFuture<?> execute(ByteBuf payload) {
        PreparedStatement statement = find(payload.readIntLE(), PreparedStatement.EXECUTE);
        boolean wantsCursor = (payload.readByte() & CURSOR_READ_ONLY) != 0;
        statement.setCursor(null);
        Tokens tokens = statement.bind(payload.skipBytes(Integer.BYTES), session.dialect(), maxAllowedPacket());
        // A cursor holds one result, and these replies have several parts.
        if (!wantsCursor || tokens.is(0, "CALL") || tokens.is(0, "LOAD")) {
            Reply reply = new Reply(writer, session, statement);
            return run(statement, tokens, reply).thenAccept(ok -> reply.finish(ok, session.status()));
        }
        withCursors.removeIf(other -> other.cursor() == null);
        if (withCursors.size() == MAX_CURSORS) {
            throw ErrorCode.SESSION_FULL.exception(MAX_CURSORS + " open cursors");
        }
        withCursors.add(statement);
        Cursor cursor = new Cursor(
                writer,
                statement,
                session.trace(),
                new SpillFile(files, session.client().loop()));
        statement.setCursor(cursor);
        return Failures.attempt(() -> run(statement, tokens, cursor))
                .thenApply(ok -> cursor.open(ok, session.status()))
                .whenComplete((open, failure) -> closeCursorUnless(failure == null && open, statement));
    }

    private CompletableFuture<OkPacket> run(PreparedStatement statement, Tokens tokens, ResultStream out) {
        return turn.run(tokens, () -> executor.executePrepared(tokens, statement.database(), out));
    }

    CompletableFuture<?> fetch(ByteBuf payload) {
        int id = payload.readIntLE();
        PreparedStatement statement = find(id, "mysqld_stmt_fetch");
        Cursor cursor = statement.cursor();
        if (cursor == null) {
            throw ErrorCode.NO_OPEN_CURSOR.exception(id);
        }
        return cursor.fetch(payload.readUnsignedIntLE(), session.status())
                .whenComplete((open, failure) -> closeCursorUnless(failure == null && open, statement));
    }

    private static void closeCursorUnless(boolean open, PreparedStatement statement) {
        if (!open) {
            statement.setCursor(null);
        }
    }

    void reset(ByteBuf payload) {
        find(payload.readIntLE(), "mysqld_stmt_reset").reset();
        writer.ok(OkPacket.EMPTY, session.status());
    }

    /** Has no reply, not even an error. */
    void sendLongData(ByteBuf payload) {
        if (payload.readableBytes() >= Integer.BYTES + Short.BYTES) {
            PreparedStatement statement = statements.get(payload.readIntLE());
            if (statement != null) {
                statement.addLongData(payload.readUnsignedShortLE(), payload, maxAllowedPacket());
            }
        }
    }

    /** Has no reply, not even an error. */
    void close(ByteBuf payload) {
        PreparedStatement statement =
                payload.readableBytes() < Integer.BYTES ? null : statements.remove(payload.readIntLE());
        if (statement != null) {
            statement.close();
        }
    }

    void closeAll() {
        statements.values().forEach(PreparedStatement::close);
        statements.clear();
    }

    private PreparedStatement find(int id, String command) {
        PreparedStatement statement = statements.get(id);
        if (statement == null) {
            throw ErrorCode.UNKNOWN_STATEMENT.exception(Integer.toUnsignedString(id), command);
        }
        return statement;
    }

    private long maxAllowedPacket() {
        return Commands.maxPacket(session);
    }
}
