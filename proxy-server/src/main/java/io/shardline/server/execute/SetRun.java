package io.shardline.server.execute;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.control.Assignment;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SettableVariables;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Session;
import io.shardline.server.session.VariableValue;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Carries out a SET. Expressions are evaluated once, as a routed SELECT; a server checks and normalises the system
 * variables; and only plain values are kept, to be given to each connection that the session borrows.
 */
final class SetRun {
    /** Setting one of these can change the others. */
    private static final List<String> CHARSET_VARIABLES =
            List.of(Settings.CLIENT_CHARSET, Settings.RESULTS_CHARSET, Settings.COLLATION);

    private final StatementExecutor executor;
    private final Session session;
    private final Tokens tokens;
    private final List<Assignment> assignments;
    private final HeldVariables held;
    private int warnings;
    private final Map<String, String> changes = new HashMap<>();
    private final Map<String, VariableValue> variables = new HashMap<>();
    private final ByteArrayOutputStream forServer = new ByteArrayOutputStream();
    private final Set<String> setOnServer = new LinkedHashSet<>();

    SetRun(StatementExecutor executor, Tokens tokens, List<Assignment> assignments) {
        this.executor = executor;
        this.session = executor.session();
        this.tokens = tokens;
        this.assignments = assignments;
        this.held = new HeldVariables(session);
    }

    /** Completes with the number of warnings. */
    CompletableFuture<Integer> run() {
        return check().thenCompose(checked -> {
                    if (!changes.isEmpty()) {
                        session.setSettings(session.settings().with(changes));
                    }
                    session.assign(variables);
                    return held.apply();
                })
                .thenApply(applied -> warnings);
    }

    /** SET STATEMENT. */
    CompletableFuture<OkPacket> runFor(Tokens statement, ResultStream out) {
        for (Assignment assignment : assignments) {
            String name = ((Assignment.OfSystemVariable) assignment).variable().name();
            if (!SettableVariables.followsTheClient(name) || isCharsetVariable(name)) {
                throw ErrorCode.UNSUPPORTED.exception("'" + name + "' in SET STATEMENT");
            }
        }
        return check().thenCompose(checked -> {
            Runnable restore = session.override(changes);
            return Failures.attempt(() -> executor.execute(reread(statement), out))
                    .whenComplete((ok, failure) -> restore.run());
        });
    }

    /** One server reads the statement under the old sql_mode, and the shards will under the new. */
    private Tokens reread(Tokens statement) {
        if (statement.dialect().equals(session.dialect())) {
            return statement;
        }
        if (!statement.readsAlikeIn(session.dialect())) {
            throw ErrorCode.UNSUPPORTED.exception("SET STATEMENT with an sql_mode that changes how its text is read");
        }
        return Lexer.lex(statement.text(), statement.start(0), session.dialect());
    }

    private CompletableFuture<Void> check() {
        for (Assignment assignment : assignments) {
            if (assignment instanceof Assignment.OfSystemVariable system && !HeldVariables.isKnown(system.variable())) {
                return refuse(system.variable().name());
            }
        }
        List<Span> expressions = assignments.stream()
                .filter(this::needsEvaluation)
                .map(assignment -> new Span(assignment.from(), assignment.to()))
                .toList();
        return Expressions.evaluate(executor, tokens, expressions).thenCompose(evaluated -> {
            warnings = evaluated.warnings();
            sort(evaluated.values().iterator());
            return askServer();
        });
    }

    /** With the server's own error if it has no such variable, or lets no session set it. Preparing a SET runs nothing. */
    private CompletableFuture<Void> refuse(String variable) {
        ShardStatement set = anywhere(("SET SESSION " + SqlText.quoteName(variable) + " = DEFAULT")
                .getBytes(session.dialect().charset().java()));
        return executor.onConnection(set, connection -> connection.describe(set.sql()))
                .thenRun(() -> {
                    throw ErrorCode.UNSUPPORTED.exception("setting '" + variable + "'");
                });
    }

    private ShardStatement anywhere(byte[] sql) {
        return new ShardStatement(
                Names.anyShard(session.generation().topology(), session.context()),
                sql,
                List.of(),
                ShardStatement.NO_KEY,
                false);
    }

    private boolean needsEvaluation(Assignment assignment) {
        TokenKind first = tokens.kind(assignment.from());
        boolean plain = assignment.to() == assignment.from() + 1 && (first.isLiteral() || first.isName());
        return assignment instanceof Assignment.OfUserVariable
                || (assignment instanceof Assignment.OfSystemVariable && !plain);
    }

    /** Sends each assignment its way: to the session's settings, to the proxy's own variables, or to a server. */
    private void sort(Iterator<VariableValue> evaluated) {
        for (Assignment assignment : assignments) {
            VariableValue value = needsEvaluation(assignment) ? evaluated.next() : null;
            if (assignment instanceof Assignment.OfUserVariable user) {
                // The word NULL has no type, so the variable keeps its own.
                boolean untyped = user.to() == user.from() + 1 && tokens.is(user.from(), "NULL");
                variables.put(
                        Settings.userVariable(user.name()),
                        untyped ? session.variable(user.name()).nulled() : Objects.requireNonNull(value));
            } else if (assignment instanceof Assignment.OfSystemVariable system) {
                String name = system.variable().name();
                String text = value == null ? tokens.name(system.from()) : value.text();
                if (!SettableVariables.followsTheClient(name)) {
                    held.add(system.variable(), text);
                    continue;
                }
                if (restoresDefault(name, system, text)) {
                    // The next borrow resets it. MySQL lets anyone say DEFAULT, even where no value could be set again
                    // later.
                    changes.put(name, Settings.DEFAULT);
                    continue;
                }
                startServerItem(Settings.assignment(name, value == null ? "" : value.sql()));
                if (value == null) {
                    appendSource(forServer, system);
                }
                changes.remove(name);
                setOnServer.addAll(isCharsetVariable(name) ? CHARSET_VARIABLES : List.of(name));
            } else {
                startServerItem("");
                appendSource(forServer, assignment);
                setOnServer.addAll(CHARSET_VARIABLES);
            }
        }
    }

    private boolean restoresDefault(String name, Assignment assignment, String text) {
        // The variables that the lexer depends on are always spelled out.
        if (isCharsetVariable(name) || name.equals(Settings.SQL_MODE)) {
            return false;
        }
        // A timestamp of zero restarts the clock, and would read back as the present moment.
        return (assignment.to() == assignment.from() + 1 && tokens.is(assignment.from(), "DEFAULT"))
                || (name.equals(Settings.TIMESTAMP) && text.matches("0+(\\.0*)?"));
    }

    private static boolean isCharsetVariable(String name) {
        return name.startsWith("character_set_") || name.equals(Settings.COLLATION);
    }

    private CompletableFuture<Void> askServer() {
        if (setOnServer.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        ShardStatement statement = anywhere(forServer.toByteArray());
        return executor.onConnection(statement, connection -> setAndReadBack(connection, statement.sql()));
    }

    private CompletableFuture<Void> setAndReadBack(BackendConnection connection, byte[] sql) {
        List<String> names = new ArrayList<>(setOnServer);
        CompletableFuture<?> set = connection
                .query(sql, null)
                .thenCombine(
                        connection.select(Leg.SHOW_WARNINGS).exceptionally(failure -> new CollectedRows()),
                        this::keepWarnings);
        CompletableFuture<CollectedRows> read = connection.select(names.stream()
                .map(name -> VariableValue.binary("@@session." + name))
                .collect(Collectors.joining(", ", "SELECT ", " LIMIT 1")));
        connection.flush();
        // A SET that fails changes nothing. After one that succeeds, the connection's state must be known.
        return read.handle((rows, failure) -> rows)
                .thenCompose(answered -> set)
                .thenCompose(ok -> read.thenAccept(rows -> {
                            Map<String, String> found = new HashMap<>();
                            for (int i = 0; i < names.size(); i++) {
                                String name = names.get(i);
                                found.put(name, literal(name, rows, i));
                            }
                            connection.noteVariables(found);
                            found.forEach(changes::putIfAbsent);
                        })
                        .whenComplete((known, failure) -> {
                            if (failure != null) {
                                connection.close();
                            }
                        }));
    }

    private OkPacket keepWarnings(OkPacket set, CollectedRows shown) {
        if (set.warnings() > 0) {
            warnings = set.warnings();
            session.history().warned(Leg.conditions(shown, session, UnaryOperator.identity()), warnings);
        }
        return set;
    }

    private static String literal(String name, CollectedRows rows, int column) {
        String text = rows.text(0, column, StandardCharsets.UTF_8);
        return Settings.literal(name.equals(Settings.RESULTS_CHARSET) && "".equals(text) ? null : text);
    }

    private void startServerItem(String text) {
        append(forServer, (forServer.size() == 0 ? "SET " : ", ") + text);
    }

    private void appendSource(ByteArrayOutputStream out, Assignment assignment) {
        int start = tokens.start(assignment.from());
        out.write(tokens.text(), start, tokens.end(assignment.to() - 1) - start);
    }

    private static void append(ByteArrayOutputStream out, String text) {
        out.writeBytes(text.getBytes(US_ASCII));
    }
}
