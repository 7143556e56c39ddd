/**
 * Keeps targets equal to their sources. A {@link io.shardline.migration.copy.Flow} copies the rows in chunks while it
 * applies the change stream, and resumes from what it has stored on the targets' servers.
 *
 * <p>Chunks run in parallel with each other, and rounds of changes run between them, never beside them. Both read the
 * source and then write the target, so whichever comes later writes the later value.
 */
@NullMarked
package io.shardline.migration.copy;

import org.jspecify.annotations.NullMarked;
