package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.shardline.protocol.Capability;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.Command;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.Wire;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.access.Shares;
import io.shardline.server.execute.Services;
import io.shardline.server.execute.StatementExecutor;
import io.shardline.server.session.Client;
import io.shardline.server.session.Session;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The commands of one logged-in session. Those that replace the session are {@link ClientConnection}'s. */
final class Commands {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
    private static final long MAX_PACKET_FOR_HEAP = Runtime.getRuntime().maxMemory() / 6;
    private static final int MULTI_STATEMENTS_ON = 0;
    private static final int MULTI_STATEMENTS_OFF = 1;

    private final Services services;
    private final ClientWriter writer;
    private final StatementExecutor executor;
    private final Session session;
    private final Turn turn;
    private final PreparedCommands prepared;
    private boolean multiStatements;

    Commands(Services services, Shares shares, Client client, ClientWriter writer, Runnable disconnect) {
        this.services = services;
        this.writer = writer;
        this.executor = new StatementExecutor(services, client, disconnect);
        this.session = executor.session();
        this.turn = new Turn(shares.running(client.login().user()), session, executor.activity(), services.newest());
        this.prepared = new PreparedCommands(writer, executor, turn, services.files());
        this.multiStatements = client.login().has(Capability.MULTI_STATEMENTS);
    }

    /** Writes the reply, unless it is an error: that is thrown, or fails the future. Borrows {@code payload}. */
    CompletableFuture<?> run(int command, ByteBuf payload) {
        switch (command) {
            case Command.QUERY -> {
                return new QueryCommand(ByteBufUtil.getBytes(payload), multiStatements, writer, executor, turn).run();
            }
            case Command.STMT_CLOSE -> prepared.close(payload);
            case Command.STMT_SEND_LONG_DATA -> prepared.sendLongData(payload);
            default -> {
                executor.startStatement();
                return runWithReply(command, payload);
            }
        }
        return DONE;
    }

    private CompletableFuture<?> runWithReply(int command, ByteBuf payload) {
        return switch (command) {
            case Command.STMT_EXECUTE -> prepared.execute(payload);
            case Command.STMT_PREPARE -> prepared.prepare(payload);
            case Command.STMT_FETCH -> prepared.fetch(payload);
            case Command.STMT_RESET -> {
                prepared.reset(payload);
                yield DONE;
            }
            case Command.PING -> ok();
            case Command.INIT_DB -> {
                session.use(payload.toString(session.dialect().charset().java()));
                yield ok();
            }
            case Command.PROCESS_KILL -> {
                executor.kill(payload.readUnsignedIntLE(), false);
                yield ok();
            }
            case Command.FIELD_LIST -> fieldList(payload);
            case Command.SET_OPTION -> setOption(payload.readUnsignedShortLE());
            case Command.STATISTICS -> statistics();
            default -> throw ErrorCode.UNKNOWN_COMMAND.exception();
        };
    }

    private CompletableFuture<?> ok() {
        writer.ok(OkPacket.EMPTY, session.status());
        return DONE;
    }

    private CompletableFuture<?> fieldList(ByteBuf payload) {
        String table = new String(
                Wire.readTerminated(payload), session.dialect().charset().java());
        String pattern = Wire.readTerminatedText(payload);
        if (!pattern.isEmpty() && !pattern.equals("%")) {
            throw ErrorCode.UNSUPPORTED.exception("COM_FIELD_LIST with a pattern");
        }
        Tokens all = Lexer.lex("SELECT * FROM " + SqlText.quoteName(table), session.dialect());
        return turn.run(all, () -> executor.describe(all)).thenAccept(columns -> {
            for (ColumnDefinition column : columns) {
                ByteBuf out = writer.begin();
                column.write(out);
                // In place of the column's default value.
                out.writeByte(Wire.NULL_VALUE);
                writer.end();
            }
            writer.eof(OkPacket.EMPTY, session.status());
        });
    }

    private CompletableFuture<?> setOption(int option) {
        if (option != MULTI_STATEMENTS_ON && option != MULTI_STATEMENTS_OFF) {
            throw ErrorCode.UNKNOWN_COMMAND.exception();
        }
        multiStatements = option == MULTI_STATEMENTS_ON;
        writer.eof(OkPacket.EMPTY, session.status());
        return DONE;
    }

    private CompletableFuture<?> statistics() {
        long uptime = TimeUnit.MILLISECONDS.toSeconds(
                ManagementFactory.getRuntimeMXBean().getUptime());
        writer.begin()
                .writeCharSequence(
                        "Uptime: " + uptime + "  Threads: "
                                + services.sessions().size(),
                        StandardCharsets.US_ASCII);
        writer.end();
        return DONE;
    }

    /** The servers' limit, unless a statement of that size and its copies would not fit the heap. */
    static long maxPacket(Session session) {
        return Math.min(session.generation().profile().maxAllowedPacket(), MAX_PACKET_FOR_HEAP);
    }

    /** Call when a command's reply is complete, or has failed. */
    void ended(@Nullable Throwable failure) {
        executor.endStatement(failure);
    }

    Session session() {
        return session;
    }

    /** The client is gone: stops the running statement, and lets no other start. */
    void abandon() {
        executor.activity().abandon();
    }

    /** Call once no command runs. */
    CompletableFuture<Void> close() {
        prepared.closeAll();
        return executor.close().whenComplete((closed, failure) -> turn.end());
    }
}
