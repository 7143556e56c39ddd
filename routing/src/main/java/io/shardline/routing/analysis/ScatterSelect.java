package io.shardline.routing.analysis;

import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT whose FROM, WHERE, subqueries and window functions are proven right on each shard by itself. What is left
 * for a merge is grouping, DISTINCT, order and LIMIT.
 */
public final class ScatterSelect {
    private final Block block;
    private final TableUse driver;
    private final Facts guaranteed;

    ScatterSelect(Block block, TableUse driver, Facts guaranteed) {
        this.block = block;
        this.driver = driver;
        this.guaranteed = guaranteed;
    }

    /**
     * A unique key of the driving table, which tells apart the rows of one physical table.
     *
     * @param index its name
     */
    public record RowKey(From.Table table, String index, List<SourceColumn> columns) {}

    /** None if the driving table is inside a derived table. */
    public List<RowKey> rowKeys() {
        if (!driver.source().block().equals(block)) {
            return List.of();
        }
        TableSchema schema = driver.schema();
        List<RowKey> keys = new ArrayList<>();
        for (int i = 0; i < schema.uniqueKeys().size(); i++) {
            List<SourceColumn> columns = driver.columns(schema.uniqueKeys().get(i));
            if (columns.stream().allMatch(SourceColumn::neverNull)) {
                keys.add(new RowKey(
                        driver.syntax(),
                        schema.uniqueKeyNames().isEmpty()
                                ? "PRIMARY"
                                : schema.uniqueKeyNames().get(i),
                        columns));
            }
        }
        return keys;
    }

    public Query.Select select() {
        return block.select();
    }

    /** The column of the FROM clause that a name means, leaving aliases aside; null if none, several or unknown. */
    public @Nullable SourceColumn resolve(Expression.Column column) {
        return block.scope().own(column);
    }

    /** Whether some table of the FROM clause has, or may have, a column of this name. */
    public boolean mayName(Expression.Column column) {
        return block.scope().mayHave(column);
    }

    /** The columns that a star stands for, in order; null if they are not known. */
    public @Nullable List<SourceColumn> expand(Expression.Star star) {
        List<SourceColumn> columns =
                block.scope().columnsOf(star.database(), star.table()).star();
        return columns == null || columns.isEmpty() ? null : columns;
    }

    /** Whether rows that are equal on these columns always come from the same shard statement. */
    public boolean confinesToOneTable(Collection<SourceColumn> columns) {
        return guaranteed.fixes(driver, Set.copyOf(columns));
    }
}
