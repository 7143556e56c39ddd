package io.shardline.routing.gather;

import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.stage.ValueType;
import java.util.List;

/** A piece of SQL that is planned once and written for each execution. */
@FunctionalInterface
interface Sql {
    Sql NONE = out -> {};

    void write(ShardSql out);

    static Sql text(String text) {
        return out -> out.text(text);
    }

    static Sql name(String name) {
        return text(SqlText.quoteName(name));
    }

    /** Tokens of the planned statement. */
    static Sql copy(Span span) {
        return out -> out.copy(span);
    }

    static Sql copy(int from, int to) {
        return copy(new Span(from, to));
    }

    static Sql join(String separator, List<Sql> parts) {
        return out -> {
            for (int i = 0; i < parts.size(); i++) {
                parts.get(i).write(i == 0 ? out : out.text(separator));
            }
        };
    }

    /** The parts in parentheses, after a keyword; nothing if there are none. */
    static Sql conditions(String keyword, List<Sql> parts) {
        return parts.isEmpty()
                ? NONE
                : text(keyword)
                        .then(join(
                                " AND ", parts.stream().map(Sql::inParentheses).toList()));
    }

    default Sql then(Sql next) {
        return join("", List.of(this, next));
    }

    default Sql then(String text) {
        return then(text(text));
    }

    default Sql inParentheses() {
        return text("(").then(this).then(")");
    }

    /** As a select item that gives a value of this type exactly. */
    default Sql fetchedAs(ValueType type) {
        return out -> out.bytes(type.fetch(toBytes(out.execution())));
    }

    default byte[] toBytes(Execution execution) {
        ShardSql out = ShardSql.logical(execution);
        write(out);
        return out.toBytes();
    }

    default Tokens toTokens(Execution execution) {
        return Lexer.lex(toBytes(execution), 0, execution.tokens().dialect());
    }
}
