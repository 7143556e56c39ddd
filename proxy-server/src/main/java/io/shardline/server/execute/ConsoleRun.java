package io.shardline.server.execute;

import io.shardline.config.Access;
import io.shardline.config.UserRule;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.admin.Column;
import io.shardline.server.admin.Console;
import io.shardline.server.admin.Report;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Admin SQL and SHOW PROCESSLIST, which need no server. */
final class ConsoleRun {
    private ConsoleRun() {}

    /** @param otherwise runs a SHOW that is not the console's */
    static CompletableFuture<OkPacket> show(
            Tokens show,
            Console console,
            Session session,
            ResultStream out,
            Supplier<CompletableFuture<OkPacket>> otherwise) {
        UserRule user = session.context().user();
        Console.Query query = console.query(show, user);
        if (query == null) {
            return Failures.attempt(otherwise).exceptionally(failure -> {
                SqlException error = Failures.toError(failure);
                throw user.access() == Access.ADMIN && error.is(ErrorCode.UNSUPPORTED)
                        ? Console.withChoices(error)
                        : error;
            });
        }
        return query.answer()
                .get()
                .whenCompleteAsync((report, failure) -> {}, session.client().loop())
                .thenApply(report -> {
                    OwnRows.send(columns(query, session), texts(report), session, out);
                    return OkPacket.EMPTY;
                });
    }

    static List<ColumnDefinition> columns(Console.Query query, Session session) {
        return query.columns().stream()
                .map(column -> switch (column.type()) {
                    case TEXT -> OwnRows.text(column.name(), session);
                    case WHOLE -> OwnRows.nullableNumber(column.name(), 0, session);
                    case DECIMAL -> OwnRows.nullableNumber(column.name(), Column.DECIMALS, session);
                })
                .toList();
    }

    private static List<List<@Nullable String>> texts(Report report) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (List<@Nullable Object> values : report.rows()) {
            List<@Nullable String> row = new ArrayList<>(values.size());
            values.forEach(value -> row.add(value == null ? null : value.toString()));
            rows.add(row);
        }
        return rows;
    }
}
