package io.shardline.migration.verify.run;

import io.shardline.migration.verify.Options;
import io.shardline.migration.verify.Repair;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run is asked to do.
 *
 * @param source null to check the target's layout against itself
 * @param tables empty for all
 * @param ignored each a {@code column} or a {@code table.column}
 * @param rules each a {@code condition} or a {@code table: condition}
 */
public record Request(
        @Nullable Origin source,
        Origin target,
        List<String> tables,
        List<String> ignored,
        List<String> rules,
        Options options,
        Repair repair) {}
