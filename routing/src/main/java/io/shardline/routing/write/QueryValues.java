package io.shardline.routing.write;

import com.google.common.collect.Lists;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.analysis.WrittenTables;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.transfer.Passage;
import io.shardline.routing.transfer.Transfer;
import io.shardline.routing.transfer.WriteReads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where an INSERT finds its values in the rows of its query. The query gets further columns for those that it would not
 * show exactly, and for the columns that ON DUPLICATE KEY UPDATE names.
 */
final class QueryValues {
    /**
     * @param index its place in a row
     * @param source the column that it is a copy of
     */
    record Value(int index, Transfer transfer, @Nullable ColumnSchema source) {
        Function<List<byte @Nullable []>, String> literals(StoredRows rows, Dialect dialect) {
            Function<byte @Nullable [], String> literals =
                    transfer.literals(rows.columns().get(index), dialect);
            return row -> literals.apply(row.get(index));
        }
    }

    private final Tokens tokens;
    private final int given;
    private final List<Value> inserted = new ArrayList<>();
    private final Map<Span, Value> named = new HashMap<>();
    private final List<Passage> further = new ArrayList<>();
    private final Passage query;

    QueryValues(Tokens tokens, Span span, List<ColumnSchema> columns, @Nullable WrittenTables names) {
        this.tokens = tokens;
        this.given = columns.size();
        IntStream.range(0, given).forEach(index -> inserted.add(new Value(index, Transfer.AS_SHOWN, null)));
        List<Passage.Patch> patches = new ArrayList<>(WriteReads.locks(tokens, span));
        if (names != null && names.statement().query() instanceof Query.Select select) {
            if (names.outputs().size() == given) {
                chooseTransfers(names, select, columns);
            }
            if (!select.aggregates()) {
                findNamed(names, select);
            }
            int end = select.items().get(select.items().size() - 1).span().to();
            patches.addAll(0, Lists.transform(further, item -> new Passage.Patch(new Span(end, end), item)));
        }
        this.query = Passage.of(span, patches);
    }

    private void chooseTransfers(WrittenTables names, Query.Select select, List<ColumnSchema> columns) {
        // A server then passes the rows through a temporary table, which keeps only the digits that are shown.
        boolean buffered =
                select.distinct() || names.isAlsoRead(names.all().get(0).table());
        for (int index = 0; index < given; index++) {
            SourceColumn column = names.outputs().get(index).column();
            Expression expression = names.outputs().get(index).expression();
            ColumnSchema source = column == null ? null : column.schema();
            if (column != null && source != null) {
                String name = SqlText.quoteName(column.qualifier()) + "." + SqlText.quoteName(column.name());
                select(index, Transfer.of(source, columns.get(index)), Passage.text(name));
            } else if (expression != null
                    && !buffered
                    && Traits.assignedVariables(tokens).isEmpty()) {
                Span value = expression.span();
                select(index, Transfer.of(tokens, value, columns.get(index)), WriteReads.locking(tokens, value));
            }
        }
    }

    private void select(int index, Transfer transfer, Passage value) {
        if (!transfer.isPlain()) {
            inserted.set(index, new Value(add(transfer.select(value)), transfer, null));
        }
    }

    private int add(Passage item) {
        further.add(item.within(", " + Passage.HOLE + " AS _shardline_" + further.size()));
        return given + further.size() - 1;
    }

    private void findNamed(WrittenTables names, Query.Select select) {
        WrittenTables.Written target = names.all().get(0);
        TableSchema schema = Objects.requireNonNull(target.table().schema());
        for (Statement.Assignment assignment : target.assignments()) {
            Map<Integer, Expression.Column> outermost = new HashMap<>();
            assignment.value().walk().forEach(part -> {
                if (part instanceof Expression.Column column) {
                    outermost.put(column.span().from(), column);
                }
            });
            Span value = assignment.value().span();
            for (int at = value.from(); at < value.to(); at++) {
                SourceColumn meaning = names.meaning(at);
                Expression.Column name = outermost.get(at);
                boolean inserts = tokens.is(at - 1, "(") && (tokens.is(at - 2, "VALUES") || tokens.is(at - 2, "VALUE"));
                boolean unresolved =
                        meaning == null && name != null && !tokens.is(at, "DEFAULT") && names.queryMayHave(name);
                if (inserts || !(unresolved || (meaning != null && names.isOutermost(meaning)))) {
                    continue;
                }
                if (name != null
                        && unresolved
                        && schema.column(name.name()) != null
                        && (name.table() == null || name.table().equals(target.name()))) {
                    throw ErrorCode.AMBIGUOUS_COLUMN.exception(name.name(), "UPDATE");
                }
                Span span = new Span(at, Syntax.endOfName(tokens, at));
                named.put(span, valueOf(meaning, span, names, select));
            }
        }
    }

    private Value valueOf(@Nullable SourceColumn column, Span name, WrittenTables names, Query.Select select) {
        List<WrittenTables.Output> outputs = names.outputs();
        for (int index = 0; column != null && outputs.size() == given && index < given; index++) {
            if (column.equals(outputs.get(index).column())) {
                return new Value(index, Transfer.AS_SHOWN, column.schema());
            }
        }
        if (select.distinct()) {
            throw ErrorCode.UNSUPPORTED.exception("an upsert that reads a column which its SELECT DISTINCT leaves out");
        }
        return new Value(add(Passage.of(name)), Transfer.AS_SHOWN, null);
    }

    Passage query() {
        return query;
    }

    /** The number of columns that the query must give. */
    int width() {
        return given + further.size();
    }

    /** For each column of the INSERT. */
    List<Value> inserted() {
        return inserted;
    }

    /** By the tokens that name them after ON DUPLICATE KEY UPDATE. */
    Map<Span, Value> named() {
        return named;
    }
}
