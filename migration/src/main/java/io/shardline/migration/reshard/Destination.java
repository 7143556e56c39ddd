package io.shardline.migration.reshard;

import io.shardline.config.RulesDocument;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a move leads.
 *
 * @param rules the new rules as they were written; null for those of the move under way, or else those in force
 */
public record Destination(RulesDocument.@Nullable Text rules, List<SourcePattern> sources) {}
