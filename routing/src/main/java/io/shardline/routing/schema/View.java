package io.shardline.routing.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A view of the default shard. There it reads one physical table in place of each logical one.
 *
 * @param query as the server prints it, in which every table is qualified and no {@code *} is left; with logical names
 * @param tables the tables that it reads, directly or through other views
 * @param expanded whether the server's own view would give another answer, so that the query must take its place
 * @param problem why it cannot be read at all
 */
public record View(
        String name,
        String query,
        Options options,
        List<String> columns,
        List<Table> tables,
        boolean expanded,
        @Nullable String problem) {

    /**
     * What was fixed when the view was made.
     *
     * @param check CASCADED or LOCAL; null without WITH CHECK OPTION
     * @param collation that of its literals
     */
    public record Options(
            String algorithm, String security, @Nullable String check, String charset, String collation) {}

    /** A logical table. */
    public record Table(String database, String name) {}
}
