package io.shardline.routing.stage;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.stage.ValueType.Coercibility;
import io.shardline.routing.stage.ValueType.Document;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the types of any query's result, which are those that a server would give it as a derived table. */
public final class ResultTypes {
    private final StoredRows rows;
    private final ServerVersion version;
    private final String connectionCollation;
    private final Extent[] extents;
    private final List<Provenance> provenances;

    /**
     * Reads the rows once.
     *
     * @param query the query that gave the rows
     * @param tables those that it reads
     */
    public ResultTypes(StoredRows rows, Tokens query, Collection<LogicalTable> tables, PlanContext context) {
        this.rows = rows;
        this.version = query.dialect().version();
        this.connectionCollation = context.connectionCollation();
        this.extents = Extent.of(rows);
        this.provenances = Provenance.of(
                query,
                extents.length,
                tables.stream()
                        .map(LogicalTable::schema)
                        .flatMap(schema -> schema == null ? Stream.empty() : schema.columns().stream())
                        .toList());
    }

    /**
     * The type of a column that was selected as it is, without {@link ValueType#fetch}.
     *
     * @throws SqlException if the result does not tell it for certain
     */
    public ValueType of(int index) {
        ColumnDefinition column = rows.columns().get(index);
        ValueType type = typeOf(column, index);
        return extents[index].hasNull() || !column.has(ColumnDefinition.NOT_NULL) ? type.orNull() : type;
    }

    private ValueType typeOf(ColumnDefinition column, int index) {
        Form form = Form.of(column, version.mariaDb());
        Provenance provenance = provenances.get(index);
        String name = new String(column.originalName(), StandardCharsets.UTF_8);
        List<ColumnSchema> namesakes = provenance.columns().stream()
                .filter(source -> source.name().equalsIgnoreCase(name))
                .toList();
        ColumnSchema extremeOf = version.mariaDb() ? provenance.extremeOf() : null;
        if (extremeOf != null && extremeOf.dataType().matches("enum|set")) {
            return enumeration(column, List.of(extremeOf), extents[index]);
        }
        if (form == Form.LABEL) {
            return enumeration(column, namesakes.isEmpty() ? provenance.columns() : namesakes, extents[index]);
        }
        if (extremeOf != null && (form == Form.EXACT || form == Form.TEXT)) {
            return ValueType.of(extremeOf);
        }
        if (form == Form.TEXT) {
            return text(column, provenance.mayRename() ? List.of() : namesakes, provenance, extents[index]);
        }
        Form found = form == Form.BIT_DIGITS && provenance.hasWindow() ? bitsOfWindow(column, index) : form;
        return new ValueType(
                found,
                SqlTypes.of(column, found, ValueType.BINARY, extents[index].longest(), namesakes.isEmpty()),
                null,
                column.type() == ColumnType.NULL ? Coercibility.IGNORABLE : Coercibility.IMPLICIT,
                Document.NO,
                false);
    }

    /** A window function gives bytes although its metadata announces digits, so only the values can tell. */
    private Form bitsOfWindow(ColumnDefinition column, int index) {
        boolean doubtful = false;
        for (List<byte @Nullable []> row : rows) {
            byte[] value = row.get(index);
            if (value != null && value.length != (column.length() + 7) / 8) {
                return Form.BIT_DIGITS;
            } else if (value != null && !Literals.isDigits(value)) {
                return Form.BIT_BYTES;
            }
            doubtful |= value != null;
        }
        if (doubtful) {
            throw unclear("bits", column);
        }
        return Form.BIT_BYTES;
    }

    private ValueType text(
            ColumnDefinition column, List<ColumnSchema> namesakes, Provenance provenance, Extent extent) {
        String reported = Collations.name(column.collation(), version);
        ResultCollation collation =
                reported == null ? null : ResultCollation.of(reported, namesakes, provenance, connectionCollation);
        if (collation == null) {
            throw unclear("collation", column);
        }
        Document document = version.mariaDb() ? document(namesakes, provenance, extent) : Document.NO;
        return new ValueType(
                Form.TEXT,
                SqlTypes.of(
                        column,
                        Form.TEXT,
                        Collations.charsetOf(collation.name()),
                        extent.longest(),
                        namesakes.isEmpty()),
                collation.name(),
                document == Document.YES ? Coercibility.IMPLICIT : collation.coercibility(),
                document,
                false);
    }

    private static Document document(List<ColumnSchema> namesakes, Provenance provenance, Extent extent) {
        long json = namesakes.stream()
                .filter(source -> source.dataType().equals("json"))
                .count();
        if (provenance.isJson() || (json > 0 && json == namesakes.size())) {
            return Document.YES;
        }
        boolean plainColumn = json == 0 && !namesakes.isEmpty();
        return !plainColumn && extent.mayBeJson() && provenance.mayBeJson() ? Document.PERHAPS : Document.NO;
    }

    /** Metadata lacks the members, and names the column only as its nearest derived table does. */
    private static ValueType enumeration(ColumnDefinition column, List<ColumnSchema> candidates, Extent extent) {
        List<ColumnSchema> fitting = candidates.stream()
                .filter(source -> source.dataType().matches("enum|set"))
                .toList();
        if (fitting.stream()
                                .map(source -> source.columnType() + source.collation())
                                .distinct()
                                .count()
                        != 1
                || (extent.hasEmpty() && Members.includeEmpty(fitting.get(0).columnType()))) {
            throw unclear("members", column);
        }
        ColumnSchema source = fitting.get(0);
        return new ValueType(
                Form.LABEL, source.columnType(), source.collation(), Coercibility.IMPLICIT, Document.NO, false);
    }

    private static SqlException unclear(String what, ColumnDefinition column) {
        return ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("the " + what + " of '"
                + new String(column.name(), StandardCharsets.UTF_8) + "' cannot be told from a subquery's result");
    }
}
