package io.shardline.routing.gather;

import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Span;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.stage.Staging;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A part of the statement whose rows are fetched by a logical query, and staged in its place. */
sealed interface Input extends KeySource permits TableInput, BlockInput {
    /**
     * What a fetch asks for beyond the input's own filters.
     *
     * @param orderBy with its keyword; may be empty
     * @param limit {@link #ALL}, or the most rows that are wanted
     */
    record Request(List<Sql> conditions, Sql orderBy, long limit) {
        static final long ALL = -1;

        Sql tail() {
            return orderBy.then(limit == ALL ? "" : " LIMIT " + limit);
        }
    }

    /** The tokens that its staged rows replace. */
    Span span();

    /** The sources that conditions can be added for. */
    List<Source> narrowable();

    /** How a condition that is added names a column of one of those. */
    Sql nameOf(SourceColumn column);

    List<Filter> filters();

    boolean locks();

    /** Whether it puts rows together, so that even its first rows cost a reading of all. */
    boolean summarizes();

    /** Whether a {@link Request} can limit its rows. */
    boolean takesLimit();

    /** Whether it is small without counting, given that some columns are held to a few values. */
    boolean isPinned(Set<String> listed);

    Sql query(Request request);

    /** The edits that put its rows in its place. A table that has not been fetched is empty. */
    List<Edit> replacement(@Nullable Fetched fetched, Staging staging, Execution execution);
}
