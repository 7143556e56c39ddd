package io.shardline.catalog;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.schema.ConstraintNames;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** A table's definition as its server prints it, from which tables like it are made on any server. */
final class TableText {
    private final Location model;
    private final Tokens tokens;
    private final List<Cursor> elements;

    /** The token of the parenthesis that the options follow. */
    private final int end;

    private final Map<Span, String> exactValues;

    private TableText(Jdbc jdbc, Location model, Tokens tokens) throws SQLException {
        this.model = model;
        this.tokens = tokens;
        Cursor cursor = new Cursor(tokens);
        cursor.seek("(");
        this.end = tokens.closing(cursor.position());
        this.elements = cursor.group().split();
        this.exactValues = new PrintedValues(jdbc, model, tokens).in(elements);
    }

    static TableText read(Jdbc jdbc, Location model) throws SQLException {
        byte[] printed = jdbc.list("SHOW CREATE TABLE " + model.sql(), row -> row.getBytes(2))
                .get(0);
        return new TableText(
                jdbc, model, Lexer.lex(printed, 0, new Dialect(CharacterSet.UTF8MB4, Set.of(), jdbc.version())));
    }

    boolean keepsHistory() {
        return IntStream.range(end, tokens.count())
                .anyMatch(at -> tokens.is(at, "SYSTEM") && tokens.is(at + 1, "VERSIONING"));
    }

    /** The names of its checks, where those must differ in a schema. */
    List<String> schemaWideChecks() {
        return elements.stream()
                .filter(this::isSchemaWideCheck)
                .map(check -> ConstraintNamer.on(model, tokens.name(check.position() + 1), model))
                .toList();
    }

    private boolean isSchemaWideCheck(Cursor element) {
        return isConstraint(element, "CHECK") && !tokens.dialect().version().mariaDb();
    }

    private boolean isConstraint(Cursor element, String kind) {
        return element.sees("CONSTRAINT") && tokens.is(element.position() + 2, kind);
    }

    /** Creates a table with these foreign keys in place of the model's. */
    void create(Jdbc jdbc, Location table, ConstraintNamer.Table names, List<ForeignKeyPart> keys) throws SQLException {
        StringJoiner parts = new StringJoiner(
                ", ", "CREATE TABLE " + table.sql() + " (", text(tokens.start(end), tokens.text().length));
        for (Cursor element : elements) {
            int name = element.position() + 1;
            // Up to the comma, since the end of a versioned comment is no token.
            int to = tokens.start(element.end());
            if (isSchemaWideCheck(element)) {
                parts.add("CONSTRAINT "
                        + SqlText.quoteName(names.name(ConstraintNamer.on(table, tokens.name(name), model)))
                        + text(tokens.end(name), to));
            } else if (element.sees("KEY")) {
                parts.add("KEY " + SqlText.quoteName(ConstraintNames.withoutCopyMark(tokens.name(name)))
                        + text(tokens.end(name), to));
            } else if (!isConstraint(element, "FOREIGN")) {
                parts.add(text(tokens.end(element.position() - 1), to));
            }
        }
        for (ForeignKeyPart key : keys) {
            parts.add(key.definition(names.name(key.name())));
        }
        jdbc.executeVerbatim(parts.toString());
    }

    private String text(int from, int to) {
        StringBuilder text = new StringBuilder();
        int copied = from;
        for (Map.Entry<Span, String> value : exactValues.entrySet()) {
            int start = tokens.start(value.getKey().from());
            if (start >= from && start < to) {
                text.append(printed(copied, start)).append(value.getValue());
                copied = tokens.end(value.getKey().to() - 1);
            }
        }
        return text + printed(copied, to);
    }

    private String printed(int from, int to) {
        return new String(tokens.text(), from, to - from, StandardCharsets.UTF_8);
    }
}
