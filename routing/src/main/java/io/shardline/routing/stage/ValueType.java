package io.shardline.routing.stage;

import io.shardline.routing.schema.ColumnSchema;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The type of a column of stored rows: of a table's column, or as {@link ResultTypes} finds it. */
public final class ValueType {
    /** How strongly a text's collation prevails over another's. A column's is IMPLICIT. */
    enum Coercibility {
        EXPLICIT,
        IMPLICIT,
        COERCIBLE,
        /** That of a bare NULL, which has no type either. */
        IGNORABLE
    }

    /** Whether MariaDB's JSON functions take a text for a document, rather than quote it. Metadata does not tell. */
    enum Document {
        NO,
        YES,
        PERHAPS
    }

    static final String BINARY = "binary";

    private final Form form;
    private final String sqlType;
    private final @Nullable String collation;
    private final Coercibility coercibility;
    private final Document document;
    private final boolean nullable;
    private final Literals literals;

    ValueType(
            Form form,
            String sqlType,
            @Nullable String collation,
            Coercibility coercibility,
            Document document,
            boolean nullable) {
        this.document = document;
        this.form = form;
        this.sqlType = sqlType;
        this.collation = collation;
        this.coercibility = coercibility;
        this.nullable = nullable;
        this.literals = new Literals(form, Collations.charsetOf(Objects.requireNonNullElse(collation, BINARY)));
    }

    /** Its values must be selected as {@link #fetch} says. */
    public static ValueType of(ColumnSchema column) {
        return new ValueType(
                Form.of(column),
                column.columnType(),
                column.collation(),
                Coercibility.IMPLICIT,
                column.dataType().equals("json") && column.collation() != null ? Document.YES : Document.NO,
                column.nullable());
    }

    /** For a column that an outer join, a ROLLUP or an aggregate may make NULL. */
    public ValueType orNull() {
        return new ValueType(form, sqlType, collation, coercibility, document, true);
    }

    /**
     * The select item that gives a column, or its MIN or MAX, exactly. For most types that is the expression itself;
     * otherwise it is a function of it, which neither sorts nor compares as it does.
     */
    public String fetch(String expression) {
        return form.fetch(expression);
    }

    /** The same for SQL in the client's character set. */
    public byte[] fetch(byte[] expression) {
        return fetch(new String(expression, StandardCharsets.ISO_8859_1)).getBytes(StandardCharsets.ISO_8859_1);
    }

    /**
     * A fetched value as ASCII SQL that means the same under every sql_mode and client character set. Text yields to the
     * collation of any column that it is compared with.
     *
     * @throws io.shardline.protocol.SqlException for a TIMESTAMP that no literal stands for in the session's time zone
     */
    public String literal(byte @Nullable [] value) {
        return literals.literal(value);
    }

    ValueType declaredAs(String otherType) {
        return new ValueType(form, otherType, collation, coercibility, document, nullable);
    }

    Form form() {
        return form;
    }

    /** As in CREATE TABLE, without character set and NULL. */
    String sqlType() {
        return sqlType;
    }

    @Nullable
    String collation() {
        return collation;
    }

    String charset() {
        return literals.charset();
    }

    Coercibility coercibility() {
        return coercibility;
    }

    Document document() {
        return document;
    }

    boolean nullable() {
        return nullable;
    }

    @Override
    public String toString() {
        return sqlType + (collation == null ? "" : " " + collation);
    }
}
