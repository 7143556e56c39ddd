/**
 * Failure drills: faults struck while clients move money between accounts on different servers. {@link
 * io.shardline.it.drill.DrillIT} is the entry point.
 *
 * <p>The test's thread strikes the faults. Each client, and each direction of a relayed connection, has a thread.
 */
@NullMarked
package io.shardline.it.drill;

import org.jspecify.annotations.NullMarked;
