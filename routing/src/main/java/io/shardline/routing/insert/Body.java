package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.scan.Cursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
    private int updatesAt;

    /** {@code columnCount} is the number of values that a row must have, unless all are empty; 0 if not known. */
    Body(Tokens tokens, Head head, int columnCount) {
        this.tokens = tokens;
        this.tail = head.assignments()
                ? readSet(head.length())
                : readRows(head.length(), columnCount, head.listed().isEmpty());
        this.updatesAt = tokens.count();
        if (tail < tokens.count()) {
            readTail(new Cursor(tokens, tail, tokens.count()));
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
        Cursor end = new Cursor(tokens, first, tokens.count());
        while (!end.atEnd() && !end.sees("AS") && !end.sees("ON") && !end.sees("RETURNING")) {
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
        if (cursor.fork().seek("RETURNING")) {
            throw ErrorCode.UNSUPPORTED.exception("INSERT ... RETURNING");
        }
        if (cursor.accept("AS")) {
            alias = cursor.name();
            if (cursor.sees("(")) {
                cursor.skip();
                // With the columns renamed, alias.column need not be the inserted value of that column.
                alias = null;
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

    /** The first token of the {@link #updates}; without any, the end of the statement. */
    int updatesAt() {
        return updatesAt;
    }

    /** Of the updates that {@linkplain #keepsValue keep a value}, whether this one gives its column the one it has. */
    boolean isOwnValue(Assignment update, String table) {
        int from = update.from();
        return !tokens.is(from + 1, "(")
                && (from + 1 == update.to() || tokens.name(from).equals(table));
    }

    /** Whether an update gives its column the value that it has, or the one that the row would have inserted. */
    boolean keepsValue(Assignment update, String table) {
        Cursor value = new Cursor(tokens, update.from(), update.to());
        boolean inserted = value.accept("VALUES", "(") || value.accept("VALUE", "(");
        if (!tokens.kind(value.position()).isName()) {
            return false;
        }
        String qualifier = tokens.is(value.position() + 1, ".") ? tokens.name(value.position()) : table;
        return (qualifier.equals(table) || qualifier.equals(alias))
                && value.columnName().equalsIgnoreCase(update.column())
                && (!inserted || value.accept(")"))
                && value.atEnd();
    }
}
