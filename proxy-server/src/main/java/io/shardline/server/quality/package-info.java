/**
 * What a proxy reports of quality checks, whichever proxy runs them. {@link io.shardline.server.quality.QualityWatch} is
 * the entry point, and is thread-safe.
 */
@NullMarked
package io.shardline.server.quality;

import org.jspecify.annotations.NullMarked;
