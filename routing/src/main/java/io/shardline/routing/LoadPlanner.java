package io.shardline.routing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Longs;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.load.FileFormat;
import io.shardline.routing.load.LoadStatement;
import io.shardline.routing.load.LoadStatement.Assignment;
import io.shardline.routing.load.LoadStatement.Column;
import io.shardline.routing.load.LoadStatement.Receiver;
import io.shardline.routing.load.LoadStatement.Variable;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.UncachedPlan;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** Reads a LOAD DATA LOCAL. Its first step finds the file's character set. */
final class LoadPlanner {
    private final Tokens tokens;
    private final Cursor cursor;
    private final PlanContext context;
    private byte[] fieldEnd = {'\t'};
    private byte[] enclosure = {};
    private byte[] escape;
    private byte[] linePrefix = {};
    private byte[] lineEnd = {'\n'};

    private LoadPlanner(Tokens tokens, PlanContext context) {
        this.tokens = tokens;
        this.cursor = new Cursor(tokens);
        this.context = context;
        this.escape = tokens.dialect().has(SqlMode.NO_BACKSLASH_ESCAPES) ? new byte[0] : new byte[] {'\\'};
    }

    static Plan plan(Tokens tokens, PlanContext context, Topology topology) {
        Route route = new LoadPlanner(tokens, context).route(topology);
        return new UncachedPlan(session -> route);
    }

    private Route route(Topology topology) {
        byte[] fileName = fileName();
        boolean replace = cursor.accept("REPLACE");
        if (!replace) {
            cursor.accept("IGNORE");
        }
        cursor.expect("INTO", "TABLE");
        TableName name = cursor.tableName();
        TableSchema schema =
                Objects.requireNonNull(Names.written(topology, context, "INSERT", name.database(), name.name())
                        .schema());
        if (cursor.accept("PARTITION")) {
            cursor.group();
        }
        int tableTo = cursor.position();
        Tokens charsetQuery = Lexer.lex(charsetQuery(), tokens.dialect());
        LoadStatement load = new LoadStatement(
                tokens, fileName, replace, name.from(), tableTo, format(), receivers(schema), assignments(schema));
        cursor.expectEnd();
        return new Route.Query(
                charsetQuery,
                "read the client's file, and insert its rows in batches",
                false,
                rows -> new Route.Atomic(new Route.Load(load, charsetIn(rows))));
    }

    private byte[] fileName() {
        if (!cursor.accept("LOAD", "DATA")) {
            throw ErrorCode.UNSUPPORTED.exception("LOAD " + tokens.word(1));
        }
        cursor.acceptAny("LOW_PRIORITY", "CONCURRENT");
        if (cursor.sees("INFILE")) {
            throw ErrorCode.UNSUPPORTED.exception("LOAD DATA without LOCAL, which would read a server's own files");
        }
        cursor.expect("LOCAL", "INFILE");
        if (tokens.kind(cursor.position()) != TokenKind.STRING) {
            throw cursor.syntaxError();
        }
        return string();
    }

    /** Without the clause, it is that of the current database, whichever the table is in. */
    private String charsetQuery() {
        String named = cursor.accept("CHARACTER", "SET") || cursor.accept("CHAR", "SET") || cursor.accept("CHARSET")
                ? cursor.optionValue()
                : "DEFAULT";
        return named.equalsIgnoreCase("DEFAULT")
                ? "SELECT @@character_set_database"
                : "SELECT CHARSET(CONVERT('x' USING " + SqlText.quoteName(named) + "))";
    }

    private static String charsetIn(StoredRows rows) {
        return new String(Objects.requireNonNull(rows.iterator().next().get(0)), US_ASCII);
    }

    private FileFormat format() {
        if (cursor.acceptAny("FIELDS", "COLUMNS")) {
            options(this::fieldOption);
        }
        if (cursor.accept("LINES")) {
            options(this::lineOption);
        }
        if (enclosure.length > 1 || escape.length > 1) {
            throw ErrorCode.WRONG_FIELD_TERMINATORS.exception();
        }
        if (fieldEnd.length == 0 && enclosure.length == 0) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "LOAD DATA of fixed-width rows; read each line into a user variable, and cut it with SUBSTRING()");
        }
        return new FileFormat(fieldEnd, enclosure, escape, linePrefix, lineEnd, ignoredLines());
    }

    private void options(BooleanSupplier option) {
        int count = 0;
        while (option.getAsBoolean()) {
            count++;
        }
        if (count == 0) {
            throw cursor.syntaxError();
        }
    }

    private boolean fieldOption() {
        if (cursor.accept("TERMINATED", "BY")) {
            fieldEnd = string();
        } else if (cursor.accept("ENCLOSED", "BY") || cursor.accept("OPTIONALLY", "ENCLOSED", "BY")) {
            enclosure = string();
        } else if (cursor.accept("ESCAPED", "BY")) {
            escape = string();
        } else {
            return false;
        }
        return true;
    }

    private boolean lineOption() {
        if (cursor.accept("TERMINATED", "BY")) {
            lineEnd = string();
        } else if (cursor.accept("STARTING", "BY")) {
            linePrefix = string();
        } else {
            return false;
        }
        return true;
    }

    private long ignoredLines() {
        if (!cursor.accept("IGNORE")) {
            return 0;
        }
        Long lines = tokens.kind(cursor.position()) == TokenKind.INTEGER
                ? Longs.tryParse(tokens.name(cursor.position()))
                : null;
        if (lines == null) {
            throw cursor.syntaxError();
        }
        cursor.skip();
        if (!cursor.acceptAny("LINES", "ROWS")) {
            throw cursor.syntaxError();
        }
        return lines;
    }

    private byte[] string() {
        int at = cursor.position();
        TokenKind kind = tokens.kind(at);
        if (kind != TokenKind.STRING && kind != TokenKind.HEX && kind != TokenKind.BITS) {
            throw cursor.syntaxError();
        }
        cursor.skip();
        return tokens.stringValue(at);
    }

    private List<Receiver> receivers(TableSchema schema) {
        List<Cursor> listed = cursor.sees("(") ? cursor.group().split() : List.of();
        if (listed.isEmpty()) {
            return schema.columns().stream()
                    .filter(column -> !column.invisible())
                    .<Receiver>map(Column::new)
                    .toList();
        }
        return listed.stream().map(item -> receiver(item, schema)).toList();
    }

    private Receiver receiver(Cursor item, TableSchema schema) {
        int at = item.position();
        if (tokens.kind(at) == TokenKind.USER_VARIABLE && item.end() == at + 1) {
            return new Variable(at);
        }
        Column column = new Column(column(item, schema));
        item.expectEnd();
        return column;
    }

    private List<Assignment> assignments(TableSchema schema) {
        if (!cursor.accept("SET")) {
            return List.of();
        }
        if (cursor.atEnd()) {
            throw cursor.syntaxError();
        }
        List<Assignment> assignments = new ArrayList<>();
        for (Cursor item : cursor.split()) {
            ColumnSchema column = column(item, schema);
            if (!item.acceptAny("=", ":=") || item.atEnd()) {
                throw item.syntaxError();
            }
            assignments.add(new Assignment(column, item.position(), item.end()));
            // In a row of an INSERT, a stray parenthesis would end the row.
            while (!item.atEnd() && !item.sees(")")) {
                item.skip();
            }
            item.expectEnd();
        }
        return assignments;
    }

    private static ColumnSchema column(Cursor item, TableSchema schema) {
        String name = item.columnName();
        ColumnSchema column = schema.column(name);
        if (column == null) {
            throw ErrorCode.UNKNOWN_COLUMN.exception(name, "field list");
        }
        return column;
    }
}
