package io.shardline.server.session;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.lex.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What PREPARE leaves.
 *
 * @param database the current database at the time, which stays the statement's own
 * @param size as {@link PreparedMemory} counts it
 */
public record NamedStatement(Template template, @Nullable String database, List<ColumnDefinition> columns, long size) {}
