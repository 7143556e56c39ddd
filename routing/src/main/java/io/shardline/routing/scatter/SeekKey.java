package io.shardline.routing.scatter;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.ValueType;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.ValueKind;
import org.jspecify.annotations.Nullable;

/** A sort key that compares with a literal just as it sorts, so that an index can take a shard straight to a value. */
record SeekKey(String name, ValueType type, boolean descending, boolean nullable, boolean temporal) {
    /** Null for any other key. */
    static @Nullable SeekKey of(Term.@Nullable Key key) {
        SourceColumn column = key == null ? null : key.term().column();
        ColumnSchema schema = column == null ? null : column.schema();
        if (key == null || column == null || schema == null) {
            return null;
        }
        return ValueKind.of(schema).sortsAsItCompares(key.term())
                ? new SeekKey(
                        nameOf(column),
                        ValueType.of(schema),
                        key.descending(),
                        schema.nullable() || column.nullExtended(),
                        schema.isTemporal())
                : null;
    }

    static String nameOf(SourceColumn column) {
        return SqlText.quoteName(column.qualifier()) + "." + SqlText.quoteName(column.name());
    }

    /** Null for NULL, and for a date that is no day of the calendar, which some modes reject in a comparison. */
    @Nullable
    String literal(byte @Nullable [] value) {
        String literal = value == null ? null : type.literal(value);
        return literal == null || (temporal && literal.startsWith("'")) ? null : literal;
    }

    /** The rows that sort before a value. */
    String before(String literal) {
        return descending ? name + " > " + literal : orNull(name + " < " + literal);
    }

    /** All other rows. */
    String from(String literal) {
        return descending ? orNull(name + " <= " + literal) : name + " >= " + literal;
    }

    private String orNull(String condition) {
        return nullable ? "(" + condition + " OR " + name + " IS NULL)" : condition;
    }
}
