package io.shardline.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of slow statements.
 *
 * @param file where each proxy appends them, if anywhere
 * @param literals whether their values are kept too
 */
public record SlowLogRule(@Nullable Path file, boolean literals) {
    public static final SlowLogRule DEFAULT = new SlowLogRule(null, false);
}
