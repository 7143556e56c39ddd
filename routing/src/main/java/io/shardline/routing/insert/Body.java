package io.shardline.routing.insert;

import com.google.common.collect.Iterables;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.scan.Cursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the rows and values of one execution lie among its tokens. SET gives one row. */
final class Body {
    /** {@code column = value}, with the value's tokens. */
    record Assignment(String column, int from, int to) {}

    private final Tokens tokens;

    /** For each row: its first token, the end of its values, and then the start and end of each value. */
    private int[] bounds = new int[16];

    private int size;
    private int rows;
    private int width;
    private final List<String> assigned = new ArrayList<>();
    private final int tail;
    private @Nullable String alias;
    private List<Assignment> updates = List.of();
    private List<String> aliasColumns = List.of();
    private int updatesAt;
    private final int returningAt;

    /** {@code columnCount} is the number of values that a row must have, unless all are empty; 0 if not known. */
    Body(Tokens tokens, Head head, int columnCount) {
        this.tokens = tokens;
        this.tail = head.assignments()
                ? readSet(head.length())
                : readRows(head.length(), columnCount, head.listed().isEmpty());
        this.returningAt = Returning.start(tokens, tail);
        this.updatesAt = returningAt;
        if (tail < returningAt) {
            readTail(new Cursor(tokens, tail, returningAt));
        }
    }

    private int readRows(int first, int columnCount, boolean mayBeEmpty) {
        int at = first;
        while (true) {
            int header = size;
            add(at, 0);
            at += tokens.is(at, "ROW") ? 1 : 0;
            if (!tokens.is(at, "(")) {
                throw tokens.syntaxError(at);
            }
            at = tokens.is(at + 1, ")") ? at + 1 : readValues(at + 1);
            bounds[header + 1] = at;
            int count = (size - header) / 2 - 1;
            if (rows++ == 0) {
                width = columnCount == 0 || (count == 0 && mayBeEmpty) ? count : columnCount;
            }
            if (count != width) {
                throw ErrorCode.VALUE_COUNT.exception(rows);
            }
            if (!tokens.is(at + 1, ",")) {
                return at + 1;
            }
            at += 2;
        }
    }

    /** Returns the row's closing parenthesis. */
    private int readValues(int first) {
        int from = first;
        for (int at = first; at < tokens.count(); at++) {
            if (tokens.kind(at) != TokenKind.SYMBOL) {
                continue;
            }
            byte symbol = tokens.text()[tokens.start(at)];
            if (symbol == '(') {
                at = tokens.closing(at);
            } else if (symbol == ',' || symbol == ')') {
                if (at == from) {
                    throw tokens.syntaxError(at);
                }
                add(from, at);
                from = at + 1;
                if (symbol == ')') {
                    return at;
                }
            }
        }
        throw tokens.syntaxError(tokens.count());
    }

    private int readSet(int first) {
        Cursor end = new Cursor(tokens, first, Returning.start(tokens, first));
        while (!end.atEnd() && !end.sees("AS") && !end.sees("ON")) {
            end.skip();
        }
        add(first, end.position());
        for (Assignment assignment : assignments(new Cursor(tokens, first, end.position()))) {
            assigned.add(assignment.column());
            add(assignment.from(), assignment.to());
        }
        rows = 1;
        width = assigned.size();
        return end.position();
    }

    private void readTail(Cursor cursor) {
        if (cursor.accept("AS")) {
            alias = cursor.name();
            if (cursor.sees("(")) {
                aliasColumns = cursor.group().split().stream().map(Cursor::name).toList();
            }
        }
        if (cursor.accept("ON", "DUPLICATE", "KEY", "UPDATE")) {
            updatesAt = cursor.position();
            updates = assignments(cursor);
        }
        cursor.expectEnd();
    }

    private static List<Assignment> assignments(Cursor list) {
        if (list.atEnd()) {
            throw list.syntaxError();
        }
        List<Assignment> assignments = new ArrayList<>();
        for (Cursor part : list.split()) {
            String column = part.columnName();
            if (!part.acceptAny("=", ":=") || part.atEnd()) {
                throw part.syntaxError();
            }
            assignments.add(new Assignment(column, part.position(), part.end()));
        }
        return assignments;
    }

    private void add(int first, int second) {
        if (size == bounds.length) {
            bounds = Arrays.copyOf(bounds, size * 2);
        }
        bounds[size++] = first;
        bounds[size++] = second;
    }

    Tokens tokens() {
        return tokens;
    }

    int rows() {
        return rows;
    }

    /** The number of values in each row. */
    int width() {
        return width;
    }

    int rowStart(int row) {
        return bounds[2 * row * (width + 1)];
    }

    /** The token after the row's last value: under VALUES, its closing parenthesis. */
    int rowEnd(int row) {
        return bounds[2 * row * (width + 1) + 1];
    }

    int valueStart(int row, int position) {
        return bounds[2 * (row * (width + 1) + position + 1)];
    }

    int valueEnd(int row, int position) {
        return bounds[2 * (row * (width + 1) + position + 1) + 1];
    }

    Span value(int row, int position) {
        return new Span(valueStart(row, position), valueEnd(row, position));
    }

    /** Whether the row leaves a column to its default; a negative position is a column that is not named. */
    boolean isDefault(int row, int position) {
        return position < 0
                || (valueEnd(row, position) == valueStart(row, position) + 1
                        && tokens.is(valueStart(row, position), "DEFAULT"));
    }

    /** The columns that SET names. */
    List<String> assigned() {
        return assigned;
    }

    /** The token after the last row. */
    int tail() {
        return tail;
    }

    /** The assignments of ON DUPLICATE KEY UPDATE. */
    List<Assignment> updates() {
        return updates;
    }

    /** The first token of the {@link #updates}; without any, {@link #returningAt}. */
    int updatesAt() {
        return updatesAt;
    }

    /** The first token of the RETURNING clause; without one, the end of the statement. */
    int returningAt() {
        return returningAt;
    }

    boolean returnsRows() {
        return returningAt < tokens.count();
    }

    boolean hasAlias() {
        return alias != null;
    }

    /** The tokens by which the updates read the row that would have been inserted, each with the column's name. */
    Map<Span, String> insertedValues(Columns columns) {
        Map<Span, String> values = new HashMap<>();
        for (Assignment update : updates) {
            for (int at = update.from(); at < update.to(); at++) {
                if (!tokens.kind(at).isName()) {
                    continue;
                }
                int end = Syntax.endOfName(tokens, at);
                if ((tokens.is(at, "VALUES") || tokens.is(at, "VALUE")) && tokens.is(at + 1, "(")) {
                    end = tokens.closing(at + 1) + 1;
                    values.put(new Span(at, end), tokens.name(end - 2));
                } else if (end == at + 3 ? tokens.name(at).equals(alias) : end == at + 1 && !tokens.is(end, "(")) {
                    String name = tokens.name(end - 1);
                    int renamed = Iterables.indexOf(aliasColumns, name::equalsIgnoreCase);
                    if (renamed >= 0 && renamed < columns.names().size()) {
                        values.put(new Span(at, end), columns.names().get(renamed));
                    } else if (end == at + 3) {
                        values.put(new Span(at, end), name);
                    }
                }
                at = end - 1;
            }
        }
        return values;
    }

    /** Whether an update gives its column the value that it has. */
    boolean isOwnValue(Assignment update, String table) {
        int from = update.from();
        return keepsValue(update, table)
                && (tokens.is(from, "LAST_INSERT_ID")
                        || (!tokens.is(from + 1, "(")
                                && (from + 1 == update.to() || tokens.name(from).equals(table))));
    }

    /** Whether an update gives its column the value that it has, or the one that the row would have inserted. */
    boolean keepsValue(Assignment update, String table) {
        Cursor value = new Cursor(tokens, update.from(), update.to());
        boolean own = value.accept("LAST_INSERT_ID", "(");
        boolean called = own || value.accept("VALUES", "(") || value.accept("VALUE", "(");
        if (!tokens.kind(value.position()).isName()) {
            return false;
        }
        String qualifier = tokens.is(value.position() + 1, ".") ? tokens.name(value.position()) : table;
        // With the columns renamed, alias.column need not be the inserted value of that column.
        return (qualifier.equals(table) || (!own && qualifier.equals(alias) && aliasColumns.isEmpty()))
                && value.columnName().equalsIgnoreCase(update.column())
                && (!called || value.accept(")"))
                && value.atEnd();
    }
}
