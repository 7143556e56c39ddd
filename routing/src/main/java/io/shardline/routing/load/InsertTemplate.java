package io.shardline.routing.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.load.LoadStatement.Assignment;
import io.shardline.routing.load.LoadStatement.Column;
import io.shardline.routing.load.LoadStatement.Receiver;
import io.shardline.routing.load.LoadStatement.Variable;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The INSERT that does for some lines what the LOAD DATA would. Its rows have the fields' columns first and those of
 * the SET clause after them, so that each expression sees the values that it would see there.
 */
final class InsertTemplate {
    private static final String NULL = "NULL";

    /** A piece of a row. Borrows {@code out}. */
    private interface Part {
        void write(Line line, ByteBuf out);
    }

    private final LoadStatement load;
    private final Tokens tokens;
    private final FieldLiterals literals;
    private final List<ColumnSchema> columns = new ArrayList<>();
    private final List<Part> parts = new ArrayList<>();
    /** The field of each user variable, by its name in lower case. */
    private final Map<String, Integer> variables = new HashMap<>();
    /** The field of each column that the SET clause has yet to replace. */
    private final Map<ColumnSchema, Integer> replaced = new HashMap<>();

    InsertTemplate(LoadStatement load, String charset) {
        this.load = load;
        this.tokens = load.tokens();
        this.literals = new FieldLiterals(tokens.dialect(), charset);
        for (int index = 0; index < load.receivers().size(); index++) {
            addField(index, load.receivers().get(index));
        }
        load.assignments().forEach(this::addAssignment);
    }

    private void addField(int index, Receiver receiver) {
        if (receiver instanceof Variable variable) {
            variables.put(nameAt(variable.token()), index);
        } else if (receiver instanceof Column column && isAssigned(column.schema())) {
            replaced.put(column.schema(), index);
        } else if (receiver instanceof Column column) {
            startValue(column.schema());
            if (column.schema().generated()) {
                addText("DEFAULT");
            } else {
                parts.add(field(index, column.schema()));
            }
        }
    }

    private boolean isAssigned(ColumnSchema column) {
        return load.assignments().stream().anyMatch(each -> each.column().equals(column));
    }

    /** Whether the INSERT warns of what it is given for a field that is NULL or missing. */
    boolean warnsWithoutValue(ColumnSchema column, boolean missing) {
        boolean isNull = withoutValue(column, missing).equals(NULL);
        return !isAssigned(column)
                && !column.generated()
                && (isNull ? ColumnTypes.warnsOfNull(column) : ColumnTypes.isEnum(column));
    }

    /** For a NULL, IGNORE stores the type's zero with exactly one warning, even under NO_ZERO_DATE. */
    private String withoutValue(ColumnSchema column, boolean missing) {
        boolean takesNull = column.autoIncrement() || (missing ? ColumnTypes.staysNull(column) : column.nullable());
        boolean ignored = !load.replace()
                && ColumnTypes.warnsOfNull(column)
                && !ColumnTypes.isEnum(column)
                && !isAssigned(column);
        return takesNull || ignored ? NULL : ColumnTypes.zero(column);
    }

    private Part field(int index, ColumnSchema column) {
        return field(index, column, withoutValue(column, false), withoutValue(column, true));
    }

    private Part field(int index, ColumnSchema column, String forNull, String forMissing) {
        boolean numeric = ColumnTypes.isExactNumber(column);
        return (line, out) -> {
            byte[] field = line.field(index);
            if (field == null) {
                out.writeCharSequence(index < line.fields().size() ? forNull : forMissing, US_ASCII);
            } else {
                literals.writeFor(column, numeric, field, out);
            }
        };
    }

    private void addAssignment(Assignment assignment) {
        startValue(assignment.column());
        int from = assignment.from();
        int to = assignment.to();
        Integer alone = to == from + 1 ? variableAt(from) : null;
        if (alone != null) {
            // A literal, so that the proxy can place the row by it without asking a server.
            parts.add(field(alone, assignment.column(), NULL, NULL));
        } else {
            addExpression(from, to);
        }
        replaced.remove(assignment.column());
    }

    private void addExpression(int from, int to) {
        int copied = from;
        boolean hasQuery = false;
        for (int at = from; at < to; at++) {
            hasQuery |= tokens.is(at, "SELECT");
            Integer variable = variableAt(at);
            ColumnSchema column = replacedAt(at);
            if (variable == null && column == null) {
                continue;
            }
            if (tokens.is(at + 1, ":=")) {
                throw ErrorCode.UNSUPPORTED.exception("assigning a user variable in the SET of a LOAD DATA");
            }
            addSource(copied, at);
            copied = at + 1;
            if (variable != null) {
                parts.add((line, out) -> literals.writeVariable(line.field(variable), true, out));
            } else if (column != null) {
                addReplaced(column, hasQuery || tokens.is(at - 1, "."));
            }
        }
        addSource(copied, to);
    }

    private void addReplaced(ColumnSchema column, boolean ambiguous) {
        if (ambiguous) {
            throw ErrorCode.UNSUPPORTED.exception("this use of '" + column.name()
                    + "' in LOAD DATA, whose SET replaces that column; read its field into a user variable");
        }
        ColumnTypes.Cast cast = ColumnTypes.asStored(column);
        addText(cast.before());
        parts.add(field(Objects.requireNonNull(replaced.get(column)), column));
        addText(cast.after());
    }

    private @Nullable Integer variableAt(int at) {
        return tokens.kind(at) == TokenKind.USER_VARIABLE ? variables.get(nameAt(at)) : null;
    }

    private @Nullable ColumnSchema replacedAt(int at) {
        if (!tokens.kind(at).isName() || tokens.is(at + 1, "(") || tokens.is(at + 1, ".")) {
            return null;
        }
        return replaced.keySet().stream()
                .filter(column -> column.name().equalsIgnoreCase(tokens.name(at)))
                .findAny()
                .orElse(null);
    }

    private String nameAt(int token) {
        return tokens.name(token).toLowerCase(Locale.ROOT);
    }

    private void startValue(ColumnSchema column) {
        if (!columns.isEmpty()) {
            parts.add((line, out) -> out.writeByte(','));
        }
        columns.add(column);
    }

    private void addSource(int from, int to) {
        if (from < to) {
            parts.add((line, out) -> copy(from, to, out));
        }
    }

    private void addText(String sql) {
        byte[] text = sql.getBytes(US_ASCII);
        parts.add((line, out) -> out.writeBytes(text));
    }

    private void copy(int from, int to, ByteBuf out) {
        out.writeByte(' ')
                .writeBytes(tokens.text(), tokens.start(from), tokens.end(to - 1) - tokens.start(from))
                .writeByte(' ');
    }

    /** Writes all that comes before the rows. Borrows {@code out}. */
    void writeHead(ByteBuf out) {
        out.writeCharSequence(load.replace() ? "REPLACE INTO" : "INSERT IGNORE INTO", US_ASCII);
        copy(load.tableFrom(), load.tableTo(), out);
        out.writeCharSequence(
                columns.stream()
                        .map(column -> SqlText.quoteName(column.name()))
                        .collect(Collectors.joining(", ", "(", ") VALUES ")),
                tokens.dialect().charset().java());
    }

    /** Borrows {@code out}. */
    void writeRow(Line line, ByteBuf out) {
        out.writeByte('(');
        for (Part part : parts) {
            part.write(line, out);
        }
        out.writeByte(')');
    }

    /** A query that leaves the user variables as they are after this line; null if the statement has none. */
    @Nullable
    Tokens assignVariables(Line line) {
        ByteBuf out = Unpooled.buffer();
        for (int index = 0; index < load.receivers().size(); index++) {
            if (load.receivers().get(index) instanceof Variable variable) {
                out.writeCharSequence(out.isReadable() ? "," : "DO", US_ASCII);
                copy(variable.token(), variable.token() + 1, out);
                out.writeCharSequence(":= ", US_ASCII);
                literals.writeVariable(line.field(index), false, out);
            }
        }
        return out.isReadable() ? Lexer.lex(ByteBufUtil.getBytes(out), 0, tokens.dialect()) : null;
    }
}
