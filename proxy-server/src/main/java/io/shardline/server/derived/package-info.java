/**
 * What a proxy reports of derived tables, whichever proxy maintains them. {@link io.shardline.server.derived.DerivedWatch}
 * reads their status on a thread of its own, and is thread-safe.
 */
@NullMarked
package io.shardline.server.derived;

import org.jspecify.annotations.NullMarked;
