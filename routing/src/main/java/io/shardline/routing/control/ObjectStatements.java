package io.shardline.routing.control;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the statements on what a session owns or calls: table locks, prepared statements, procedures, diagnostics. */
final class ObjectStatements {
    private final Tokens tokens;
    private final Cursor cursor;

    private ObjectStatements(Tokens tokens) {
        this.tokens = tokens;
        this.cursor = new Cursor(tokens);
    }

    /** Null for any other statement. */
    static @Nullable Control parse(Tokens tokens) {
        ObjectStatements parser = new ObjectStatements(tokens);
        Control control = parser.statement();
        if (control != null) {
            parser.cursor.expectEnd();
        }
        return control;
    }

    private @Nullable Control statement() {
        if (cursor.accept("LOCK", "TABLES") || cursor.accept("LOCK", "TABLE")) {
            return lockTables();
        } else if (cursor.accept("UNLOCK", "TABLES") || cursor.accept("UNLOCK", "TABLE")) {
            return new Control.UnlockTables();
        } else if (cursor.sees("CREATE", "TEMPORARY")
                || cursor.sees("CREATE", "OR", "REPLACE", "TEMPORARY")
                || cursor.sees("DROP", "TEMPORARY")) {
            rest();
            return new Control.Temporary();
        } else if (cursor.accept("PREPARE")) {
            String name = cursor.name();
            cursor.expect("FROM");
            return new Control.Prepare(name, rest());
        } else if (cursor.accept("EXECUTE")) {
            return execute();
        } else if (cursor.accept("DEALLOCATE", "PREPARE") || cursor.accept("DROP", "PREPARE")) {
            return new Control.Deallocate(cursor.name());
        } else if (cursor.accept("CALL")) {
            TableName procedure = cursor.tableName();
            return new Control.CallProcedure(procedure, cursor.atEnd() ? List.of() : spans(cursor.group()));
        } else if (cursor.accept("SIGNAL")) {
            rest();
            return new Control.Signal();
        }
        return cursor.accept("GET", "DIAGNOSTICS") || cursor.accept("GET", "CURRENT", "DIAGNOSTICS")
                ? diagnostics()
                : null;
    }

    private Control lockTables() {
        List<TableLock> locks = new ArrayList<>();
        do {
            TableName table = cursor.tableName();
            boolean aliased = cursor.accept("AS")
                    || !(cursor.sees("READ") || cursor.sees("WRITE") || cursor.sees("LOW_PRIORITY"));
            String alias = aliased ? cursor.name() : table.name();
            if (cursor.accept("READ")) {
                locks.add(new TableLock(table, alias, false, cursor.accept("LOCAL")));
            } else {
                cursor.accept("LOW_PRIORITY");
                cursor.expect("WRITE");
                if (cursor.sees("CONCURRENT")) {
                    throw ErrorCode.UNSUPPORTED.exception("WRITE CONCURRENT");
                }
                locks.add(new TableLock(table, alias, true, false));
            }
        } while (cursor.accept(","));
        int wait = cursor.position();
        if (cursor.accept("WAIT")) {
            if (tokens.kind(cursor.position()) != TokenKind.INTEGER) {
                throw cursor.syntaxError();
            }
            cursor.skip();
        } else {
            cursor.accept("NOWAIT");
        }
        return new Control.LockTables(locks, new Span(wait, cursor.position()));
    }

    private Control execute() {
        boolean immediate = cursor.sees("IMMEDIATE") && tokens.count() > 2 && !tokens.is(2, "USING");
        if (!immediate) {
            return new Control.Execute(cursor.name(), using());
        }
        cursor.skip();
        int from = cursor.position();
        cursor.seek("USING");
        return new Control.ExecuteImmediate(new Span(from, cursor.position()), using());
    }

    private List<Span> using() {
        if (!cursor.accept("USING")) {
            return List.of();
        }
        if (cursor.atEnd()) {
            throw cursor.syntaxError();
        }
        return spans(cursor);
    }

    private Control diagnostics() {
        Span condition = null;
        if (cursor.accept("CONDITION")) {
            condition = Span.at(cursor.position());
            cursor.skip();
        }
        List<Control.GetDiagnostics.Item> items = new ArrayList<>();
        do {
            int variable = cursor.position();
            if (tokens.kind(variable) != TokenKind.USER_VARIABLE) {
                throw cursor.syntaxError();
            }
            cursor.skip();
            cursor.expect("=");
            items.add(new Control.GetDiagnostics.Item(
                    tokens.name(variable), cursor.name().toUpperCase(Locale.ROOT)));
        } while (cursor.accept(","));
        return new Control.GetDiagnostics(condition, items);
    }

    private static List<Span> spans(Cursor list) {
        List<Span> spans = new ArrayList<>();
        for (Cursor item : list.split()) {
            if (item.atEnd()) {
                throw item.syntaxError();
            }
            spans.add(new Span(item.position(), item.end()));
        }
        return spans;
    }

    private Span rest() {
        int from = cursor.position();
        if (cursor.atEnd()) {
            throw cursor.syntaxError();
        }
        while (!cursor.atEnd()) {
            cursor.skip();
        }
        return new Span(from, tokens.count());
    }
}
