package io.shardline.routing.plan;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.SqlException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole result, as text-protocol values. It can be read any number of times, from any thread, until its statement ends. */
public interface StoredRows extends Iterable<List<byte @Nullable []>> {
    List<ColumnDefinition> columns();

    long count();

    long bytes();

    /** The first warnings that the query gave, without notes. Their SQLSTATE is not known. */
    List<SqlException> warnings();
}
