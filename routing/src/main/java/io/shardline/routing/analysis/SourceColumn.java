package io.shardline.routing.analysis;

import io.shardline.routing.schema.ColumnSchema;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A column of one table in one FROM clause. There is one object for each, so identity is equality. */
public final class SourceColumn {
    static final Set<String> INTEGERS = Set.of("tinyint", "smallint", "mediumint", "int", "bigint");
    private static final Set<String> STRINGS = Set.of("char", "varchar");

    private final Source source;
    private final String name;
    private final @Nullable ColumnSchema schema;
    private final @Nullable SourceColumn origin;
    private final @Nullable ColumnSchema comparedAs;

    SourceColumn(Source source, ColumnSchema schema) {
        this.source = source;
        this.name = schema.name();
        this.schema = schema;
        this.origin = null;
        this.comparedAs = schema;
    }

    /**
     * A derived table's column, which is a copy of its origin if it has one.
     *
     * @param united the type that it has in all branches of a UNION, if there is one
     */
    SourceColumn(Source source, String name, @Nullable SourceColumn origin, @Nullable ColumnSchema united) {
        this.source = source;
        this.name = name;
        this.schema = origin == null ? null : origin.schema;
        this.origin = origin;
        this.comparedAs = origin == null ? united : origin.comparedAs;
    }

    /** The name or alias of its table. */
    public String qualifier() {
        return source.name();
    }

    public String name() {
        return name;
    }

    /** Null for a value that a derived table computes. */
    public @Nullable ColumnSchema schema() {
        return schema;
    }

    /** Whether an outer join can make it NULL. */
    public boolean nullExtended() {
        return source.nullExtended() || (origin != null && origin.nullExtended());
    }

    public Source source() {
        return source;
    }

    public @Nullable SourceColumn origin() {
        return origin;
    }

    /** Whether {@code *} and NATURAL JOIN see it. */
    boolean visible() {
        return origin != null || schema == null || !schema.invisible();
    }

    boolean neverNull() {
        return schema != null && !schema.nullable() && !nullExtended();
    }

    /** A table's column whose values compare as this one's do; null if none is known. */
    public @Nullable ColumnSchema comparedAs() {
        return comparedAs;
    }

    /** Whether a UNION of the two keeps their type. It makes text of an ENUM, and may change what else is not listed. */
    boolean unitesWith(SourceColumn other) {
        ColumnSchema type = comparedAs;
        return type != null
                && comparesLike(other)
                && (INTEGERS.contains(type.dataType())
                        || STRINGS.contains(type.dataType())
                        || type.isTemporal()
                        || type.dataType().equals("decimal"));
    }

    /** Whether what holds for one of the two columns holds for the other when they are equal. */
    public boolean comparesLike(SourceColumn other) {
        ColumnSchema a = comparedAs;
        ColumnSchema b = other.comparedAs;
        return a != null
                && b != null
                && Objects.equals(a.collation(), b.collation())
                && (a.columnType().equals(b.columnType())
                        || (INTEGERS.contains(a.dataType()) && INTEGERS.contains(b.dataType()))
                        || (STRINGS.contains(a.dataType()) && STRINGS.contains(b.dataType())));
    }
}
