package io.shardline.server.execute;

import com.google.common.primitives.Ints;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.control.Control;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Splice;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Condition;
import io.shardline.server.session.History;
import io.shardline.server.session.Session;
import io.shardline.server.session.VariableValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The statements on a session's warnings and errors. */
final class Diagnostics {
    /** SHOW WARNINGS gives no SQLSTATE, and these are the same on every server. */
    private static final Map<Integer, String> WARNING_STATES = Map.of(
            1048, "23000", 1050, "42S01", 1051, "42S02", 1062, "23000", 1264, "22003", 1265, "01000", 1292, "22007",
            1329, "02000", 1365, "22012", 1406, "22001");

    private Diagnostics() {}

    static void show(Control.ShowConditions show, Session session, ResultStream out) {
        List<List<String>> rows = shown(session).stream()
                .filter(condition -> condition.isError() || !show.errorsOnly())
                .skip(show.offset())
                .limit(show.limit())
                .map(condition -> List.of(condition.level(), Integer.toString(condition.code()), condition.message()))
                .toList();
        OwnRows.send(
                List.of(
                        OwnRows.text("Level", session),
                        OwnRows.number("Code", ColumnType.LONG, session),
                        OwnRows.text("Message", session)),
                rows,
                session,
                out);
    }

    private static List<Condition> shown(Session session) {
        List<Condition> kept = session.history().conditions();
        return kept.subList(0, Math.min(kept.size(), session.maxErrorCount()));
    }

    static void count(boolean errorsOnly, Session session, ResultStream out) {
        History history = session.history();
        String name = errorsOnly ? "@@session.error_count" : "@@session.warning_count";
        long count = errorsOnly ? history.errorCount() : history.warningCount();
        OwnRows.send(
                List.of(OwnRows.number(name, ColumnType.LONGLONG, session)),
                List.of(List.of(Long.toString(count))),
                session,
                out);
    }

    /** Completes with the number of warnings. */
    static CompletableFuture<Integer> get(Control.GetDiagnostics get, Tokens tokens, StatementExecutor executor) {
        Session session = executor.session();
        History history = session.history();
        Span number = get.condition();
        if (number == null) {
            assign(get, session, name -> switch (name) {
                case "NUMBER" -> VariableValue.of(shown(session).size());
                case "ROW_COUNT" -> VariableValue.of(history.rowCount());
                default -> throw ErrorCode.SYNTAX.exception(name);
            });
            return CompletableFuture.completedFuture(0);
        }
        List<Condition> conditions = shown(session);
        return Expressions.evaluate(executor, tokens, List.of(number)).thenApply(evaluated -> {
            Integer index = Ints.tryParse(evaluated.values().get(0).text());
            if (index != null && index >= 1 && index <= conditions.size()) {
                assign(get, session, name -> item(conditions.get(index - 1), name));
                return 0;
            }
            // The statement succeeds all the same.
            List<Condition> more = new ArrayList<>(conditions);
            more.add(Condition.of(ErrorCode.INVALID_CONDITION_NUMBER.exception()));
            history.warned(more, history.warningCount() + 1);
            return 1;
        });
    }

    private static void assign(Control.GetDiagnostics get, Session session, Function<String, VariableValue> valueOf) {
        Map<String, VariableValue> values = new HashMap<>();
        get.items().forEach(item -> values.put(Settings.userVariable(item.variable()), valueOf.apply(item.name())));
        session.assign(values);
    }

    private static VariableValue item(Condition condition, String name) {
        String state = condition.sqlState() != null ? condition.sqlState() : WARNING_STATES.get(condition.code());
        if (name.equals("RETURNED_SQLSTATE") && state != null) {
            return VariableValue.of(state);
        }
        return switch (name) {
            case "MYSQL_ERRNO" -> VariableValue.of(condition.code());
            case "MESSAGE_TEXT" -> VariableValue.of(condition.message());
            default -> throw ErrorCode.UNSUPPORTED.exception(name + " of this condition in GET DIAGNOSTICS");
        };
    }

    /** Its values can only be literals and variables, so any server can raise it. */
    static CompletableFuture<OkPacket> signal(Tokens tokens, StatementExecutor executor, ResultStream out) {
        Session session = executor.session();
        ShardStatement statement = new ShardStatement(
                Names.anyShard(session.generation().topology(), session.context()),
                new Splice(tokens, session).copy(0, tokens.count()).toBytes(),
                List.of(),
                ShardStatement.NO_KEY,
                false);
        return executor.run(Route.Read.onPrimary(List.of(statement), null), new Call(tokens, out));
    }
}
