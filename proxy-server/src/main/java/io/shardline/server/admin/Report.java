package io.shardline.server.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a view showed at one moment. */
public record Report(List<Column<?>> columns, List<List<@Nullable Object>> rows) {}
