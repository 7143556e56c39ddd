/**
 * Verifies whole databases, each given by a URL or by rules. {@link io.shardline.migration.verify.run.Run} is the entry
 * point, and belongs to one thread.
 */
@NullMarked
package io.shardline.migration.verify.run;

import org.jspecify.annotations.NullMarked;
