package io.shardline.routing.analysis;

import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table, derived table or reference to a common table in one FROM clause. Filled in as the clause is bound. */
public final class Source {
    /**
     * An ON or WHERE clause that a row must pass to matter.
     *
     * @param seesNulls whether an outer join below the clause puts NULLs in place of a row that is taken away
     */
    public record Clause(Expression expression, boolean seesNulls) {}

    private final Block block;
    private final String name;
    private final From syntax;
    private final List<Condition> filters = new ArrayList<>();
    private final List<Clause> clauses = new ArrayList<>();
    private Columns columns = Columns.UNKNOWN;
    private boolean nullExtended;
    private @Nullable TableUse use;
    private @Nullable Block body;
    private List<Block> branches = List.of();

    Source(Block block, String name, From syntax) {
        this.syntax = syntax;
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
                named.add(new SourceColumn(this, columnName, whole ? first.copied(output) : null, commonType(i)));
            }
        }
        // The one item of VALUES stands for any number of columns.
        columns = new Columns(named, named.size() == outputs.size() && !first.isValues());
    }

    /** For columns of which only the names are known. */
    void readColumns(List<String> names) {
        columns = new Columns(
                names.stream()
                        .map(each -> new SourceColumn(this, each, null, null))
                        .toList(),
                true);
    }

    /** Notes, before {@link #readQuery}, that filtering its rows is the same as filtering those of each of some blocks. */
    void readBranches(List<Block> blocks) {
        branches = blocks;
        blocks.forEach(branch -> branch.unitedIn(this));
    }

    private @Nullable ColumnSchema commonType(int position) {
        return Block.commonType(branches, position);
    }

    public Block block() {
        return block;
    }

    public String name() {
        return name;
    }

    public From syntax() {
        return syntax;
    }

    /** Its columns in order; null unless all are known by name. */
    public @Nullable List<SourceColumn> allColumns() {
        return columns.complete() ? columns.all() : null;
    }

    /** The one SELECT block that a derived or common table consists of. */
    public @Nullable Block definition() {
        return body;
    }

    Columns columns() {
        return columns;
    }

    public @Nullable TableUse use() {
        return use;
    }

    /** The one SELECT block that a derived or common table consists of, if nothing else reads that block. */
    @Nullable
    Block body() {
        return body != null && body.consumer() != null ? body : null;
    }

    public boolean nullExtended() {
        return nullExtended;
    }

    void extendWithNulls() {
        nullExtended = true;
    }

    void filter(List<Condition> conditions, List<Expression> written) {
        filters.addAll(conditions);
        written.forEach(clause -> clauses.add(new Clause(clause, nullExtended)));
    }

    /** The clauses behind its {@link #filters}. */
    public List<Clause> clauses() {
        return clauses;
    }

    /** The conditions of its own block that a row must pass to matter. */
    List<Condition> filters() {
        return filters;
    }
}
