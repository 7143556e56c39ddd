package io.shardline.server.admin;

import io.shardline.config.Access;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.scan.Cursor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Answers admin SQL, SHOW PROCESSLIST and the status page. Thread-safe. */
public final class Console {
    private static final int STATEMENTS_ON_PAGE = 50;

    /** A statement that the console answers, and that its user may run. */
    public record Query(List<Column<?>> columns, Supplier<CompletableFuture<Report>> answer) {}

    private final Sources sources;

    public Console(Sources sources) {
        this.sources = sources;
    }

    /** Null for a SHOW that is not the console's. */
    public @Nullable Query query(Tokens show, UserRule user) {
        Cursor cursor = new Cursor(show, 1, show.count());
        boolean full = cursor.accept("FULL", "PROCESSLIST");
        if (full || cursor.accept("PROCESSLIST")) {
            cursor.expectEnd();
            View<?> processes = WorkloadViews.processList(user, full);
            return new Query(
                    List.copyOf(processes.columns()), () -> processes.read(sources, Selection.first(Long.MAX_VALUE)));
        }
        View<?> view = Views.accept(cursor);
        if (view == null) {
            return null;
        }
        if (user.access() != Access.ADMIN) {
            throw ErrorCode.PRIVILEGE_NEEDED.exception("'access: admin'");
        }
        return new Query(List.copyOf(view.columns()), () -> answer(view, Selection.read(cursor.fork(), view)));
    }

    private CompletableFuture<Report> answer(View<?> view, Selection selection) {
        return view.sampled()
                ? sources.storage().refresh().thenCompose(sampled -> view.read(sources, selection))
                : view.read(sources, selection);
    }

    /** The refusal of an unknown SHOW, with the statements that an admin may have meant. */
    public static SqlException withChoices(SqlException refusal) {
        return new SqlException(
                refusal.code(),
                refusal.sqlState(),
                Views.ALL.stream()
                        .map(View::name)
                        .collect(Collectors.joining(", ", refusal.getMessage() + " An admin can SHOW ", ".")));
    }

    /** What the status page shows, by the names of the views. Waits for it, so not for an event loop. */
    public Map<String, Report> status() {
        Map<String, CompletableFuture<Report>> asked = new LinkedHashMap<>();
        for (View<?> view : Views.ON_STATUS_PAGE) {
            long rows = view.equals(WorkloadViews.TOP_STATEMENTS) ? STATEMENTS_ON_PAGE : Long.MAX_VALUE;
            asked.put(view.name(), view.read(sources, Selection.first(rows)));
        }
        Map<String, Report> reports = new LinkedHashMap<>();
        asked.forEach((name, report) -> reports.put(name, report.join()));
        return reports;
    }
}
