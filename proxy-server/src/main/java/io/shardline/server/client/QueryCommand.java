package io.shardline.server.client;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.ServerStatus;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.backend.Failures;
import io.shardline.server.execute.StatementExecutor;
import io.shardline.server.session.Session;
import java.util.concurrent.CompletableFuture;

/** One COM_QUERY. Its statements run in turn, each read under the settings that the last one left, until one fails. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the command's own future.
final class QueryCommand {
    private final byte[] text;
    private final boolean allowsSeveral;
    private final ClientWriter writer;
    private final StatementExecutor executor;
    private final Turn turn;
    private final Session session;
    private final CompletableFuture<Void> done = new CompletableFuture<>();

    QueryCommand(byte[] text, boolean allowsSeveral, ClientWriter writer, StatementExecutor executor, Turn turn) {
        this.turn = turn;
        this.text = text;
        this.allowsSeveral = allowsSeveral;
        this.writer = writer;
        this.executor = executor;
        this.session = executor.session();
    }

    CompletableFuture<?> run() {
        runFrom(0);
        return done;
    }

    private void runFrom(int offset) {
        try {
            executor.startStatement();
            Tokens statement = read(offset);
            int next = allowsSeveral ? statement.nextStatement() : -1;
            Reply reply = new Reply(writer, session, null);
            turn.run(statement, () -> executor.execute(statement, reply)).whenComplete((ok, failure) -> {
                if (failure != null) {
                    done.completeExceptionally(failure);
                } else if (next < 0) {
                    reply.finish(ok, session.status());
                    done.complete(null);
                } else {
                    reply.finish(ok, session.status() | ServerStatus.MORE_RESULTS);
                    executor.endStatement(null);
                    // A task of its own, or a long run of statements that need no shard would overflow the stack.
                    session.client().loop().execute(() -> runWhenReady(next));
                }
            });
        } catch (RuntimeException e) {
            done.completeExceptionally(Failures.toError(e));
        }
    }

    private void runWhenReady(int offset) {
        if (writer.isReady() || writer.isClosed()) {
            runFrom(offset);
        } else {
            writer.whenReady(() -> runFrom(offset));
        }
    }

    private Tokens read(int offset) {
        Tokens statement = Lexer.lex(text, offset, session.dialect());
        if (!allowsSeveral) {
            statement.requireLast();
        }
        if (statement.count() == 0 && statement.nextStatement() >= 0) {
            throw ErrorCode.SYNTAX.exception(";");
        }
        // A command that holds only a comment succeeds.
        if (statement.count() == 0 && !statement.hasComments()) {
            throw ErrorCode.EMPTY_QUERY.exception();
        }
        for (int i = 0; i < statement.count(); i++) {
            if (statement.kind(i) == TokenKind.PARAMETER) {
                throw statement.syntaxError(i);
            }
        }
        return statement;
    }
}
