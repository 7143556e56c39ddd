package io.shardline.routing.insert;

import com.google.common.collect.Lists;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.transfer.PhysicalText;
import io.shardline.routing.transfer.TableCopy;
import io.shardline.routing.transfer.WriteReads;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has a server insert the rows into a {@linkplain TableCopy copy} of the table, and so tell exactly what they store. */
final class RehearsedRows {
    private final Given given;
    private final Target target;
    private final TableCopy copy;

    /** Those that are given, and those whose defaults must not be evaluated again. */
    private final List<ColumnSchema> stated = new ArrayList<>();

    RehearsedRows(Given given) {
        this.given = given;
        this.target = given.target();
        this.copy = new TableCopy(target.table());
        given.columns().names().forEach(name -> stated.add(target.column(name)));
        target.schema().columns().stream()
                .filter(column -> !stated.contains(column) && target.literalDefault(column.name()) == null)
                .filter(column -> !isLeftToTable(column) && !column.equals(target.uuid()))
                .forEach(stated::add);
    }

    private static boolean isLeftToTable(ColumnSchema column) {
        return column.generated() || TableCopy.hasDoubtfulDefault(column);
    }

    TableCopy copy() {
        return copy;
    }

    List<String> names() {
        return Lists.transform(stated, ColumnSchema::name);
    }

    /** Inserts them as they were stored. */
    Route route() {
        return rehearse(stored -> {
            byte[] tail = given.tail();
            Iterator<List<byte @Nullable []>> each = stored.iterator();
            Iterator<InsertBatches.Row> rows = IntStream.range(0, given.body().rows())
                    .mapToObj(row -> new InsertBatches.Row(
                            values(each.next(), row).getBytes(StandardCharsets.US_ASCII), tail, false))
                    .iterator();
            Portion portion = given.portion().at(Portion.Stage.STORED);
            return new InsertBatches(given.tokens(), given.head(), names(), portion, rows, false).next();
        });
    }

    Route rehearse(Function<StoredRows, Route> next) {
        boolean lenient = !WriteReads.isStrict(given.tokens());
        Route trial = copy.inserted(
                // The real table warns of a missing default.
                column -> column.equals(target.uuid())
                        || (lenient && column.defaultValue() == null && !stated.contains(column)),
                this::insert,
                given.portion().firstRow() - 1,
                given.tokens().dialect());
        return new Route.Atomic(
                new Route.Stored(trial, "insert the rows as a server has stored them in this copy", next));
    }

    private byte[] insert(String name) {
        Body body = given.body();
        Splice sql = new Splice(given.tokens(), given.session())
                .text("INSERT " + (given.head().ignores() ? "IGNORE INTO " : "INTO ") + name + " ("
                        + given.columns().quoted() + ") VALUES ");
        PhysicalTable any = target.table().physicalTables().get(0);
        for (int row = 0; row < body.rows(); row++) {
            sql.text(row == 0 ? "(" : ",(");
            for (int position = 0; position < body.width(); position++) {
                sql.text(position == 0 ? "" : ",");
                Span value = body.value(row, position);
                if (position == given.columns().id()
                        && value.length() == 1
                        && given.tokens().is(value.from(), "NULL")) {
                    // The row's later values see 0.
                    sql.text("DEFAULT");
                } else {
                    PhysicalText.copyUnqualified(sql, given.tokens(), value.from(), value.to(), any);
                }
            }
            sql.text(")");
        }
        return sql.toBytes();
    }

    /** A stored row's values for the columns that {@link #names} gives. */
    String values(List<byte @Nullable []> stored, int row) {
        StringJoiner values = new StringJoiner(",", "(", ")");
        for (int position = 0; position < stated.size(); position++) {
            ColumnSchema column = stated.get(position);
            boolean left = isLeftToTable(column) && given.body().isDefault(row, position);
            values.add(left ? "DEFAULT" : copy.literal(stored, column));
        }
        return values.toString();
    }
}
