package io.shardline.routing.rewrite;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.model.Span;
import org.jspecify.annotations.Nullable;

/** A change to the client's text. Tables are numbered as in {@link Target#tables}. */
public sealed interface Edit {
    /** The tokens that it replaces. An empty span adds text after the token before it. */
    Span span();

    /** The physical table's name, with its schema. */
    record TableName(Span span, int table) implements Edit {}

    /** The physical table's schema. */
    record SchemaName(Span span, int table) implements Edit {}

    /** The schema of the shard that runs the statement. */
    record LocalSchema(Span span) implements Edit {}

    /** Fixed text, in the client's character set. */
    record Text(Span span, byte[] sql) implements Edit {
        public static Text of(Span span, String sql, Dialect dialect) {
            return new Text(span, sql.getBytes(dialect.charset().java()));
        }
    }

    record SessionValue(Span span, SessionReference reference) implements Edit {}

    /** An IN list, of which each target needs only some items. */
    record KeyList(Span span) implements Edit {}

    /**
     * An alias that keeps the label of a select item whose text is changed.
     *
     * @param whenTooLong the label if the text is too long for a column's name; null where it is kept regardless
     */
    record Label(Span item, @Nullable String whenTooLong) implements Edit {
        @Override
        public Span span() {
            return new Span(item.to(), item.to());
        }
    }
}
