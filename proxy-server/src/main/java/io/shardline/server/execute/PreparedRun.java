package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.control.Control;
import io.shardline.routing.control.ControlParser;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Template;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Functions;
import io.shardline.server.session.NamedStatement;
import io.shardline.server.session.Session;
import io.shardline.server.session.VariableValue;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** SQL's own PREPARE and EXECUTE. As with the protocol's, each execution becomes text with literals. */
final class PreparedRun {

    private static final String EXECUTE = "EXECUTE";
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final OkPacket PREPARED =
            new OkPacket(0, 0, 0, 0, "Statement prepared".getBytes(StandardCharsets.US_ASCII));

    private final StatementExecutor executor;
    private final Session session;
    private final Tokens tokens;

    PreparedRun(StatementExecutor executor, Tokens tokens) {
        this.executor = executor;
        this.session = executor.session();
        this.tokens = tokens;
    }

    CompletableFuture<OkPacket> prepare(Control.Prepare prepare) {
        // The old statement goes even if the new one is wrong.
        forget(prepare.name(), session);
        return read(prepare.text()).thenApply(read -> {
            long size = session.preparedMemory()
                    .add(read.template().tokens(), read.columns().size());
            session.statements()
                    .put(prepare.name(), new NamedStatement(read.template(), read.database(), read.columns(), size));
            session.history().affected(0);
            return PREPARED;
        });
    }

    CompletableFuture<OkPacket> execute(Control.Execute execute, ResultStream out) {
        NamedStatement statement = session.statements().get(execute.name());
        if (statement == null) {
            throw ErrorCode.UNKNOWN_STATEMENT.exception(execute.name(), EXECUTE);
        }
        return execute(statement, execute.arguments(), out);
    }

    CompletableFuture<OkPacket> execute(Control.ExecuteImmediate execute, ResultStream out) {
        return read(execute.text()).thenCompose(statement -> execute(statement, execute.arguments(), out));
    }

    static void deallocate(String name, Session session) {
        if (!forget(name, session)) {
            throw ErrorCode.UNKNOWN_STATEMENT.exception(name, "DEALLOCATE PREPARE");
        }
    }

    private static boolean forget(String name, Session session) {
        NamedStatement statement = session.statements().remove(name);
        if (statement != null) {
            session.preparedMemory().remove(statement.size());
        }
        return statement != null;
    }

    private CompletableFuture<NamedStatement> read(Span text) {
        return text(text).thenCompose(sql -> {
            Tokens statement = Lexer.lex(sql, 0, session.dialect());
            statement.requireLast();
            if (statement.count() == 0 && !statement.hasComments()) {
                throw ErrorCode.EMPTY_QUERY.exception();
            }
            Control control = ControlParser.parse(statement);
            Control inner =
                    control instanceof Control.SetStatement set ? ControlParser.parse(set.statement()) : control;
            if (inner instanceof Control.Prepare
                    || inner instanceof Control.Execute
                    || inner instanceof Control.ExecuteImmediate
                    || inner instanceof Control.Deallocate) {
                throw ErrorCode.NOT_PREPARABLE.exception();
            }
            return executor.describe(statement)
                    .thenApply(columns -> new NamedStatement(
                            new Template(statement), session.context().database(), columns, 0));
        });
    }

    private CompletableFuture<byte[]> text(Span span) {
        if (span.length() == 1 && tokens.kind(span.from()) == TokenKind.STRING) {
            return CompletableFuture.completedFuture(tokens.stringValue(span.from()));
        }
        refuseSubqueries(span);
        return Expressions.evaluate(executor, tokens, List.of(span)).thenApply(evaluated -> {
            VariableValue value = evaluated.values().get(0);
            // The lexer overwrites the text that it is given.
            return value.literal() instanceof Literal.Text text && isAsTheClientWrites(text)
                    ? text.bytes().clone()
                    : value.text().getBytes(session.dialect().charset().java());
        });
    }

    private boolean isAsTheClientWrites(Literal.Text text) {
        return text.charset() == CharacterSet.BINARY
                || text.charset() == session.dialect().charset();
    }

    private void refuseSubqueries(Span span) {
        if (IntStream.range(span.from(), span.to())
                .anyMatch(i -> tokens.is(i, "SELECT") || Functions.isStoredFunction(tokens, i))) {
            throw ErrorCode.SUBQUERY_NOT_ALLOWED.exception(
                    tokens.is(0, "PREPARE") ? "PREPARE..FROM" : "EXECUTE..USING");
        }
    }

    private CompletableFuture<OkPacket> execute(NamedStatement statement, List<Span> arguments, ResultStream out) {
        Template template = statement.template().in(session.dialect());
        if (arguments.size() != template.parameterCount()) {
            throw ErrorCode.WRONG_ARGUMENTS.exception(EXECUTE);
        }
        arguments.forEach(this::refuseSubqueries);
        List<Span> unknown = IntStream.range(0, arguments.size())
                .filter(i -> !standsAsWritten(template, i, arguments.get(i)))
                .mapToObj(arguments::get)
                .toList();
        return Expressions.evaluate(executor, tokens, unknown).thenCompose(evaluated -> {
            Iterator<VariableValue> values = evaluated.values().iterator();
            Tokens filled = template.fill(
                    (i, sql) -> {
                        if (standsAsWritten(template, i, arguments.get(i))) {
                            copy(arguments.get(i), sql);
                        } else {
                            write(values.next(), template.isRowCount(i), sql);
                        }
                    },
                    session.generation().profile().maxAllowedPacket());
            return executor.executePrepared(
                    filled,
                    statement.database(),
                    arguments.isEmpty()
                            ? out
                            : new Relabelled.Stream(out, columns -> Template.labelled(columns, statement.columns())));
        });
    }

    /** A constant keeps a type that no variable has, such as DATE; and a procedure may write to a variable. */
    private boolean standsAsWritten(Template template, int parameter, Span argument) {
        if (template.tokens().is(0, "CALL")) {
            return true;
        }
        return !template.isRowCount(parameter)
                && IntStream.range(argument.from(), argument.to())
                        .noneMatch(i -> tokens.kind(i) == TokenKind.USER_VARIABLE
                                || Functions.isVolatile(tokens, i)
                                || Traits.assigns(tokens, i))
                // A bare name would be taken for a column.
                && (Literal.end(tokens, argument.from()) == argument.to()
                        || tokens.is(argument.from(), "DEFAULT")
                        || argument.length() > 1);
    }

    private void copy(Span argument, ByteBuf sql) {
        boolean plain = argument.length() == 1 || Literal.end(tokens, argument.from()) == argument.to();
        int start = tokens.start(argument.from());
        sql.writeByte(plain ? ' ' : '(')
                .writeBytes(tokens.text(), start, tokens.end(argument.to() - 1) - start)
                .writeByte(plain ? ' ' : ')');
    }

    /** A parameter's text takes the connection's collation, as a plain string does. */
    private void write(VariableValue value, boolean rowCount, ByteBuf sql) {
        Literal literal = value.literal();
        Charset encoding = session.dialect().charset().java();
        if (rowCount) {
            String count = literal instanceof Literal.Null ? "0" : value.text();
            if (!DIGITS.matcher(count).matches()) {
                throw ErrorCode.WRONG_ARGUMENTS.exception(EXECUTE);
            }
            sql.writeCharSequence(count, StandardCharsets.US_ASCII);
        } else if (literal instanceof Literal.Text text
                && text.charset() != CharacterSet.BINARY
                && encoding.newEncoder().canEncode(value.text())) {
            SqlText.writeString(
                    sql, isAsTheClientWrites(text) ? text.bytes() : value.text().getBytes(encoding), session.dialect());
        } else {
            boolean asVariable = literal instanceof Literal.Exact || literal instanceof Literal.Approximate;
            sql.writeCharSequence(
                    literal == null || asVariable ? value.sql() : literal.sql(), StandardCharsets.US_ASCII);
        }
    }
}
