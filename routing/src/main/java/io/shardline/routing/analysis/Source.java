package io.shardline.routing.analysis;

import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table, derived table or reference to a common table in one FROM clause. Filled in as the clause is bound. */
final class Source {
    private final Block block;
    private final String name;
    private final List<Condition> filters = new ArrayList<>();
    private Columns columns = Columns.UNKNOWN;
    private boolean nullExtended;
    private @Nullable TableUse use;
    private @Nullable Block body;

    Source(Block block, String name) {
        this.block = block;
        this.name = name;
    }

    void readTable(TableUse table, TableSchema schema) {
        use = table;
        columns = new Columns(
                schema.columns().stream()
                        .map(column -> new SourceColumn(this, column))
                        .toList(),
                true);
    }

    /**
     * @param first the block that names the query's columns
     * @param whole whether that block is the whole query
     * @param names replace those of the query unless empty
     */
    void readQuery(Block first, boolean whole, List<String> names) {
        List<Block.Output> outputs = first.outputs();
        if (whole) {
            body = first;
            first.consumedBy(this);
        }
        if (outputs == null) {
            return;
        }
        List<SourceColumn> named = new ArrayList<>();
        for (int i = 0; i < outputs.size(); i++) {
            Block.Output output = outputs.get(i);
            String columnName = i < names.size() ? names.get(i) : output.name();
            if (columnName != null) {
                named.add(new SourceColumn(this, columnName, whole ? first.copied(output) : null));
            }
        }
        columns = new Columns(named, named.size() == outputs.size());
    }

    Block block() {
        return block;
    }

    String name() {
        return name;
    }

    Columns columns() {
        return columns;
    }

    @Nullable
    TableUse use() {
        return use;
    }

    /** The one SELECT block that a derived or common table consists of, if nothing else reads that block. */
    @Nullable
    Block body() {
        return body != null && body.consumer() != null ? body : null;
    }

    boolean nullExtended() {
        return nullExtended;
    }

    void extendWithNulls() {
        nullExtended = true;
    }

    /** The conditions of its own block that a row must pass to matter. */
    List<Condition> filters() {
        return filters;
    }
}
