package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.StoredProgram;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SchemaTask;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.SqlBuffer;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.DdlTargets;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.view.StandIns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * CREATE TABLE ... SELECT. The default shard works out the query's columns on stand-ins; the table is then created and
 * filled by ordinary statements.
 */
final class CreateAs {
    private static final String PROBE = GlobalIndex.PREFIX + "probe";

    private final Tokens tokens;
    private final TableName name;
    private final Span elements;
    private final Span options;
    private final int query;
    private final boolean temporary;

    private CreateAs(Tokens tokens, TableName name, int query) {
        this.tokens = tokens;
        this.name = name;
        this.query = query;
        this.temporary = tokens.is(StoredProgram.kindAt(tokens), "TEMPORARY");
        this.elements = name.to() < query && tokens.is(name.to(), "(")
                ? Syntax.inside(tokens, name.to())
                : new Span(name.to(), name.to());
        int end = query - (tokens.is(query - 1, "AS") ? 1 : 0);
        end -= tokens.is(end - 1, "IGNORE") || tokens.is(end - 1, "REPLACE") ? 1 : 0;
        this.options = new Span(elements.isEmpty() ? name.to() : elements.to() + 1, end);
    }

    /** Null if no query follows the table's name and definition. */
    static @Nullable CreateAs read(Tokens tokens, TableName name) {
        int query = DdlTargets.queryAfter(tokens, name);
        return query < 0 ? null : new CreateAs(tokens, name, query);
    }

    Route route(LogicalDatabase database, SessionView session, Topology topology) {
        return route(database, session, topology, this::steps);
    }

    /** @param steps see {@link SchemaTask.CreateAs} */
    Route route(
            LogicalDatabase database,
            SessionView session,
            Topology topology,
            Function<String, SchemaTask.Filling> steps) {
        Functions.refuseUnsafe(tokens);
        if (tokens.is(1, "OR")
                && TableNames.of(tokens).stream()
                        .anyMatch(read -> read.from() >= query && read.name().equals(name.name()))) {
            throw ErrorCode.UNSAFE_DDL.exception(name.name(), "the query reads the table that it replaces");
        }
        Shard home = database.defaultShard();
        Rewrite sql = new Rewrite(tokens);
        StandIns standIns = new StandIns(topology, session.context(), home);
        standIns.apply(tokens, query, sql);

        sql.keepLabels(column -> null);
        // A derived table would lose the columns' defaults, and MariaDB takes no WITH inside these parentheses.
        int body = !tokens.is(query, "WITH")
                ? query
                : Syntax.find(
                        tokens,
                        new Span(query, tokens.count()),
                        i -> tokens.is(i - 1, ")") && (tokens.is(i, "SELECT") || tokens.is(i, "(")));
        // Under a binary default, every text column is shown with its character set.
        byte[] probe = new SqlBuffer(tokens.dialect().charset(), tokens.text().length)
                .text("CREATE TEMPORARY TABLE " + PROBE + " CHARACTER SET binary ")
                .append(sql.bytes(query, body))
                .text(" (")
                .append(sql.bytes(body, tokens.count()))
                .text(") LIMIT 0")
                .toBytes();
        List<ShardStatement> statements = new ArrayList<>(standIns.preparations());
        statements.add(new ShardStatement(home, probe, standIns.tables(), ShardStatement.NO_KEY, true));
        return new Route.Schema(new SchemaTask.CreateAs(statements, PROBE, temporary, steps));
    }

    /** The columns that only the definition has come first; then the query's, as the definition has them if it does. */
    private SchemaTask.Filling steps(String probeDefinition) {
        Map<String, String> selected =
                PrintedTable.read(probeDefinition, tokens.dialect()).columns();
        Map<String, String> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        columns.putAll(selected);
        List<String> parts = new ArrayList<>();
        for (Span element : Syntax.split(tokens, elements)) {
            String text = tokens.source(element.from(), element.to());
            boolean column = !Definition.startsConstraint(new Cursor(tokens, element.from(), element.to()));
            if (!column || columns.replace(tokens.name(element.from()), text) == null) {
                parts.add(text);
            }
        }
        selected.keySet().forEach(column -> parts.add(columns.get(column)));
        String table = tokens.source(name.from(), name.to());
        String verb = tokens.is(options.to(), "REPLACE")
                ? "REPLACE"
                : tokens.is(options.to(), "IGNORE") ? "INSERT IGNORE" : "INSERT";
        String names = selected.keySet().stream().map(SqlText::quoteName).collect(Collectors.joining(", "));
        byte[] insert = new SqlBuffer(tokens.dialect().charset(), tokens.text().length)
                .text(verb + " INTO " + table + " (" + names + ") ")
                .copy(tokens, query, tokens.count())
                .toBytes();
        // With IF NOT EXISTS, a table that someone else has just made would be filled, or even dropped.
        String head = tokens.source(0, name.from() - (tokens.is(name.from() - 1, "EXISTS") ? 3 : 0));
        return new SchemaTask.Filling(
                Lexer.lex(
                        head + " " + table + " (" + String.join(", ", parts) + ") "
                                + tokens.source(options.from(), options.to()),
                        tokens.dialect()),
                Lexer.lex(insert, 0, tokens.dialect()),
                Lexer.lex((temporary ? "DROP TEMPORARY TABLE " : "DROP TABLE ") + table, tokens.dialect()));
    }
}
