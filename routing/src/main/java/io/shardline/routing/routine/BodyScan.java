package io.shardline.routing.routine;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.StoredProgram;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.DdlTargets;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Routine;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goes through the statements of a stored program, and of the routines that it calls. What it does not know is harm. */
final class BodyScan {
    private static final Set<String> HARMLESS = Functions.words("""
            CLOSE DO FETCH ITERATE LEAVE OPEN RELEASE RESIGNAL RETURN SAVEPOINT SELECT SIGNAL TABLE VALUES""");

    private static final Set<String> PLAIN_ENGINES = Functions.words("ARIA HEAP INNODB MEMORY MYISAM");

    /** A server would give its own connection's. */
    private static final Set<SessionValue> CLIENTS_OWN =
            Set.of(SessionValue.DATABASE, SessionValue.USER, SessionValue.CURRENT_USER, SessionValue.CONNECTION_ID);

    /** Some thousands of nested blocks crash MariaDB. */
    private static final int MAX_BLOCKS = 200;

    private final LogicalDatabase database;
    private final ServerVersion version;
    private final Set<Routine> seen = new HashSet<>();
    private final Queue<Routine> unread = new ArrayDeque<>();
    private final Set<PhysicalTable> tables = new HashSet<>();
    private final Set<String> variables = new HashSet<>();
    private final Set<String> temporaryTables = new HashSet<>();
    private final Set<String> redefinedTables = new TreeSet<>();
    private @Nullable String oneShard;
    private @Nullable String harm;
    private @Nullable String doubt;
    private boolean commits;
    private boolean callsRoutines;
    private boolean inserted;
    private boolean readsCallersId;

    BodyScan(LogicalDatabase database, ServerVersion version) {
        this.database = database;
        this.version = version;
    }

    void routine(Routine routine) {
        if (seen.add(routine)) {
            unread.add(routine);
        }
    }

    RoutineBody result() {
        for (Routine routine = unread.poll(); routine != null; routine = unread.poll()) {
            read(routine);
        }
        redefinedTables.stream()
                .filter(table -> !temporaryTables.contains(table))
                .forEach(table -> harm("it changes the definition of '" + table + "' unseen by the proxy"));
        return new RoutineBody(
                oneShard,
                harm,
                doubt,
                Set.copyOf(tables),
                Set.copyOf(variables),
                Set.copyOf(temporaryTables),
                commits,
                callsRoutines,
                readsCallersId);
    }

    private void read(Routine routine) {
        Dialect dialect = new Dialect(CharacterSet.UTF8MB4, SqlMode.parse(routine.sqlMode()), version);
        String parameters = routine.parameters().stream()
                .map(parameter -> SqlText.quoteName(parameter.name()))
                .collect(Collectors.joining(", "));
        try {
            Tokens create = Lexer.lex("CREATE PROCEDURE p(" + parameters + ") " + routine.body(), dialect);
            create.requireLast();
            program(create);
        } catch (SqlException unreadable) {
            harm("the body of '" + routine.name() + "' cannot be read");
        }
        if (dialect.has(SqlMode.ORACLE) || routine.body().isBlank()) {
            harm("the body of '" + routine.name() + "' cannot be read");
        }
    }

    void program(Tokens create) {
        int body = StoredProgram.bodyStart(create);
        expressions(header(create, body));
        // One set of names for each open block, after the parameters.
        Deque<Set<String>> scopes = new ArrayDeque<>(List.of(parameters(create, body)));
        for (int from = body, to = body; from < create.count(); from = ++to) {
            while (to < create.count() && !create.is(to, ";")) {
                to++;
            }
            StoredProgram.Part part = StoredProgram.part(create, from, to);
            if (scopes.size() + part.opened() > MAX_BLOCKS) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("its blocks are nested more than " + MAX_BLOCKS + " deep");
            }
            IntStream.range(0, part.opened()).forEach(block -> scopes.push(new HashSet<>()));
            if (part.opened() < 0 && scopes.size() > 1) {
                scopes.pop();
            }
            int start = Math.min(part.statement(), to);
            Tokens conditions = create.slice(from, start);
            expressions(conditions);
            TableNames.of(conditions).forEach(table -> table(table.database(), table.name(), false));
            if (start < to) {
                statement(create.slice(start, to), scopes);
            }
        }
    }

    /** The parameters and the type of the result, which may be taken from a table's. */
    private static Tokens header(Tokens create, int body) {
        int open = StoredProgram.kindAt(create);
        while (open < body && !create.is(open, "(")) {
            open++;
        }
        return create.slice(Math.min(open, create.count()), Math.min(Math.max(open, body), create.count()));
    }

    private static Set<String> parameters(Tokens create, int body) {
        Set<String> names = new HashSet<>();
        Cursor header = new Cursor(create, StoredProgram.kindAt(create), body);
        while (!header.atEnd() && !header.sees("(")) {
            header.skip();
        }
        for (Cursor parameter :
                header.atEnd() ? List.<Cursor>of() : header.group().split()) {
            parameter.acceptAny("IN", "OUT", "INOUT");
            names.add(folded(create, parameter.position()));
        }
        return names;
    }

    private static String folded(Tokens tokens, int name) {
        return tokens.name(name).toLowerCase(Locale.ROOT);
    }

    private static void declare(Tokens statement, Set<String> scope) {
        // A cursor or a condition does not hide a system variable.
        if (Set.of("CURSOR", "CONDITION").contains(statement.word(2))) {
            return;
        }
        for (int name = 1; name == 1 || statement.is(name - 1, ","); name += 2) {
            scope.add(folded(statement, name));
        }
    }

    private void statement(Tokens statement, Deque<Set<String>> scopes) {
        expressions(statement);
        String verb = statement.is(0, "(") ? "SELECT" : statement.word(0);
        DdlTargets ddl = DdlTargets.of(statement);
        if (ddl != null) {
            definition(statement, ddl);
            return;
        }
        List<TableName> mentions = TableNames.of(statement);
        boolean inserts = verb.equals("INSERT") || verb.equals("REPLACE");
        boolean changes = IntStream.range(0, statement.count())
                .anyMatch(i -> statement.is(i, "DELETE")
                        || (statement.is(i, "UPDATE") && !statement.is(i - 1, "FOR") && !statement.is(i - 1, "KEY")));
        for (int i = 0; i < mentions.size(); i++) {
            table(mentions.get(i).database(), mentions.get(i).name(), changes || (inserts && i == 0));
        }
        switch (verb) {
            case "INSERT", "REPLACE" -> inserted = true;
            case "UPDATE", "DELETE", "WITH" -> {}
            case "DECLARE" -> declare(statement, scopes.element());
            case "SET" -> new Cursor(statement, 1, statement.count()).split().forEach(item -> set(item, scopes));
            case "CALL" -> call(statement);
            case "GET" -> mayAssignAll(statement);
            case "COMMIT" -> commits = true;
            case "ROLLBACK" -> commits |= !new Cursor(statement).seek("TO");
            default -> {
                if (statement.is(0, "START") && statement.is(1, "TRANSACTION")) {
                    commits = true;
                } else if (!HARMLESS.contains(verb)) {
                    harm("it has a " + statement.name(0).toUpperCase(Locale.ROOT) + " statement");
                }
            }
        }
    }

    private void set(Cursor item, Deque<Set<String>> scopes) {
        Tokens tokens = item.tokens();
        int target = item.position();
        if (tokens.kind(target) == TokenKind.USER_VARIABLE) {
            variables.add(tokens.name(target));
            return;
        }
        boolean local = scopes.stream().anyMatch(scope -> scope.contains(folded(tokens, target)))
                && (tokens.is(target + 1, "=") || tokens.is(target + 1, ":="));
        // A field of NEW or of a row variable.
        if (!local && !(tokens.kind(target).isName() && tokens.is(target + 1, "."))) {
            harm("it sets a system variable");
        }
    }

    private void call(Tokens statement) {
        TableName name = new Cursor(statement, 1, statement.count()).tableName();
        mayAssignAll(statement);
        called(Routine.Kind.PROCEDURE, name.database(), name.name());
        callsRoutines = true;
    }

    private void called(Routine.Kind kind, @Nullable String schema, String name) {
        Routine routine = isOwn(schema) ? database.routine(kind, name) : null;
        if (routine != null) {
            callsRoutines = true;
            routine(routine);
        }
    }

    private void mayAssignAll(Tokens statement) {
        IntStream.range(0, statement.count())
                .filter(i -> statement.kind(i) == TokenKind.USER_VARIABLE)
                .forEach(i -> variables.add(statement.name(i)));
    }

    private void definition(Tokens statement, DdlTargets ddl) {
        commits |= !ddl.temporary();
        ddl.all().forEach(name -> table(name.database(), name.name(), !name.equals(ddl.like())));
        Set<String> changed = ddl.temporary() ? temporaryTables : redefinedTables;
        if (!statement.is(0, "TRUNCATE")) {
            Stream.concat(ddl.tables().stream(), ddl.newNames().stream()).forEach(name -> changed.add(name.name()));
        }
        int query = DdlTargets.queryAfter(statement, ddl.tables().get(0));
        int from = ddl.tables().get(0).to();
        IntStream.range(from, statement.count())
                .filter(i -> statement.is(i, "SELECT") || statement.is(i, "WITH") || statement.is(i, "TABLE"))
                .findFirst()
                .ifPresent(i -> TableNames.of(statement.slice(i, statement.count()))
                        .forEach(table -> table(table.database(), table.name(), false)));
        for (int i = from; i < (query < 0 || !statement.is(0, "CREATE") ? statement.count() : query); i++) {
            if (statement.is(i, "REFERENCES")) {
                TableName parent = new Cursor(statement, i + 1, statement.count()).tableName();
                table(parent.database(), parent.name(), false);
            }
            String engine =
                    statement.name(statement.is(i + 1, "=") ? i + 2 : i + 1).toUpperCase(Locale.ROOT);
            if ((statement.is(i, "ENGINE") && !PLAIN_ENGINES.contains(engine))
                    || statement.is(i, "DIRECTORY")
                    || statement.is(i, "TABLESPACE")) {
                harm("it makes a table that may reach a server's files or other tables");
            }
        }
    }

    private void expressions(Tokens tokens) {
        for (String variable : Traits.assignedVariables(tokens)) {
            if (variable.equals(Traits.NAMED_LOCKS)) {
                harm("it uses named locks");
            } else {
                variables.add(variable);
            }
        }
        for (int i = 0; i < tokens.count(); i++) {
            SessionReference reference = SessionReference.at(tokens, i);
            if (reference != null && CLIENTS_OWN.contains(reference.value())) {
                doubt("it reads " + tokens.source(i, i + reference.tokenCount()) + ", which only the proxy knows");
            }
            readsCallersId |= !inserted && reference != null && reference.value() == SessionValue.LAST_INSERT_ID;
            if (tokens.is(i, "TYPE")
                    && tokens.is(i + 1, "OF")
                    && tokens.is(tokens.is(i - 1, "ROW") ? i + 3 : i + 5, ".")) {
                isOwn(tokens.name(i + 2));
            }
            int sequence = Functions.sequenceNameAt(tokens, i);
            if (sequence >= 0) {
                TableName name = new Cursor(tokens, sequence, tokens.count()).tableName();
                table(name.database(), name.name(), false);
            } else if (Functions.isStoredFunction(tokens, i)) {
                called(Routine.Kind.FUNCTION, tokens.is(i - 1, ".") ? tokens.name(i - 2) : null, tokens.name(i));
            }
            try {
                Functions.refuseUnsafe(tokens, i);
            } catch (SqlException unsafe) {
                doubt("it reaches a server's files or sequences, or spells a function's name oddly");
            }
        }
    }

    private void table(@Nullable String schema, String name, boolean written) {
        if (!isOwn(schema)) {
            return;
        }
        LogicalTable table;
        try {
            table = database.table(name);
        } catch (SqlException noPlainTable) {
            oneShard("it would see one shard's part of '" + name + "'");
            return;
        }
        if (table.isSharded()) {
            oneShard("it would see one shard's part of '" + name + "'");
        } else if (table.isBroadcast() && written) {
            oneShard("it may change one copy of '" + name + "'");
        } else if (!table.isWholeOn(database.defaultShard())) {
            oneShard("resharding has given the default shard's copy of '" + name + "' another name");
        }
        tables.add(new PhysicalTable(database.defaultShard(), name, name));
    }

    private boolean isOwn(@Nullable String schema) {
        // Beside a table of the database's name, the qualifier is kept, and the server takes it for one of its own
        // schemas.
        if (schema == null
                || (schema.equals(database.name())
                        && (database.tableToDrop(schema).schema() == null
                                || schema.equals(database.defaultShard().schema())))) {
            return true;
        }
        doubt("it names the schema '" + schema + "'");
        return database.shards().stream().anyMatch(shard -> shard.schema().equals(schema));
    }

    private void oneShard(String reason) {
        oneShard = reason;
        harm(reason);
    }

    private void harm(String reason) {
        harm = harm == null ? reason : harm;
    }

    private void doubt(String reason) {
        doubt = doubt == null ? reason : doubt;
    }
}
