package io.shardline.routing.gather;

import com.google.common.collect.Iterators;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.stage.ResultTypes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that a query gave. */
record Fetched(Tokens query, StoredRows rows) {
    ResultTypes types(List<LogicalTable> tables, Execution execution) {
        return new ResultTypes(rows, query, tables, execution.session().context());
    }

    /** The rows with only the values at some positions. */
    StoredRows project(List<Integer> positions) {
        return new StoredRows() {
            @Override
            public List<ColumnDefinition> columns() {
                return positions.stream().map(rows.columns()::get).toList();
            }

            @Override
            public long count() {
                return rows.count();
            }

            @Override
            public long bytes() {
                return rows.bytes();
            }

            @Override
            public List<SqlException> warnings() {
                return rows.warnings();
            }

            @Override
            public Iterator<List<byte @Nullable []>> iterator() {
                return Iterators.transform(rows.iterator(), row -> {
                    List<byte @Nullable []> picked = new ArrayList<>(positions.size());
                    positions.forEach(position -> picked.add(row.get(position)));
                    return picked;
                });
            }
        };
    }
}
