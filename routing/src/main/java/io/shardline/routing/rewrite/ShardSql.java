package io.shardline.routing.rewrite;

import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.model.Span;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The SQL for one target, put together from edited pieces of the client's statement and from new text. */
public final class ShardSql {
    private static final int ROOM_FOR_NAMES = 48;
    private static final int MAX_EXPECTED_LENGTH = 4096;

    private static final int MAX_COLUMN_NAME = 64;

    private final Edits edits;
    private final Execution execution;
    private final Tokens tokens;
    private final @Nullable Target target;
    private final SqlBuffer out;

    /** @param target null for SQL that names no physical table, whose edits must then need none */
    public ShardSql(Edits edits, Execution execution, @Nullable Target target) {
        this.edits = edits;
        this.execution = execution;
        this.tokens = execution.tokens();
        this.target = target;
        int length = tokens.end(tokens.count()) - tokens.start(0);
        this.out = new SqlBuffer(tokens.dialect().charset(), Math.min(length, MAX_EXPECTED_LENGTH) + ROOM_FOR_NAMES);
    }

    /** SQL on logical tables, in which the client's text is copied as it is. */
    public static ShardSql logical(Execution execution) {
        return new ShardSql(Edits.NONE, execution, null);
    }

    /** A span of the planned statement, as this execution has it and edited for the target. */
    public ShardSql copy(Span span) {
        return copy(span, false);
    }

    /** A select item, under the label that one server would give it. */
    public ShardSql item(SelectItem item) {
        return copy(item.span(), true);
    }

    public ShardSql text(String sql) {
        out.text(sql);
        return this;
    }

    /** A quoted name. */
    public ShardSql name(String name) {
        out.name(name);
        return this;
    }

    /** The alias that gives another expression the label of an item that has no alias. */
    public ShardSql label(SelectItem item) {
        return text(" AS ")
                .name(
                        item.expression() instanceof Expression.Column column
                                ? column.name()
                                : label(execution.span(item.span())));
    }

    /** SQL that is in the client's character set already. */
    public ShardSql bytes(byte[] sql) {
        out.append(sql);
        return this;
    }

    public Execution execution() {
        return execution;
    }

    public Tokens toTokens() {
        return Lexer.lex(toBytes(), 0, tokens.dialect());
    }

    public byte[] toBytes() {
        return out.toBytes();
    }

    private ShardSql copy(Span span, boolean withOwnLabel) {
        if (span.isEmpty()) {
            return this;
        }
        int copied = tokens.start(execution.token(span.from()));
        for (int index = edits.firstFrom(span.from()); index < edits.size(); index++) {
            Edit edit = edits.get(index);
            Span replaced = edit.span();
            if (replaced.to() > span.to()) {
                break;
            }
            boolean ofAnotherPiece = replaced.to() == span.from()
                    || (edit instanceof Edit.Label label && label.item().from() <= span.from() && !withOwnLabel);
            if (!ofAnotherPiece) {
                int end = tokens.end(execution.token(replaced.to()) - 1);
                out.append(
                        tokens.text(),
                        copied,
                        replaced.isEmpty() ? end : tokens.start(execution.token(replaced.from())));
                apply(edit);
                copied = end;
            }
        }
        out.append(tokens.text(), copied, tokens.end(execution.token(span.to()) - 1));
        return this;
    }

    private void apply(Edit edit) {
        if (edit instanceof Edit.TableName name) {
            out.append(target().tables()
                    .get(name.table())
                    .qualifiedName(tokens.dialect().charset()));
        } else if (edit instanceof Edit.Text text) {
            out.append(text.sql());
        } else if (edit instanceof Edit.SchemaName name) {
            out.name(target().tables().get(name.table()).shard().schema());
        } else if (edit instanceof Edit.LocalSchema) {
            out.name(target().shard().schema());
        } else if (edit instanceof Edit.SessionValue value) {
            // The spaces keep it apart from a word that the reference touched, as in "SELECT@@autocommit".
            out.text(" ").append(execution.session().sqlFor(value.reference())).text(" ");
        } else if (edit instanceof Edit.KeyList list) {
            keyList(list.span());
        } else if (edit instanceof Edit.Label label) {
            String text = label(execution.span(label.item()));
            String other = label.whenTooLong();
            out.text(" AS ").name(other != null && text.length() > MAX_COLUMN_NAME ? other : text);
        }
    }

    private Target target() {
        return Objects.requireNonNull(target);
    }

    private void keyList(Span planned) {
        List<Span> items = target().keyLists().get(planned);
        if (items == null) {
            Span whole = execution.span(planned);
            out.copy(tokens, whole.from(), whole.to());
            return;
        }
        String separator = "(";
        for (Span item : items) {
            out.text(separator).copy(tokens, item.from(), item.to());
            separator = ", ";
        }
        out.text(")");
    }

    private String label(Span item) {
        return SqlText.label(tokens.source(item.from(), item.to()));
    }
}
