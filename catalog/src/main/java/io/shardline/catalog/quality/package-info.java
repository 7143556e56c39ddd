/**
 * The last result of each quality check. The maintainer writes {@link io.shardline.catalog.quality.ResultBook}, and every
 * proxy reports from it. Calls block.
 */
@NullMarked
package io.shardline.catalog.quality;

import org.jspecify.annotations.NullMarked;
