/**
 * The SQL behind what a session keeps on connections of its own: {@link io.shardline.routing.session.NamedLocks},
 * {@link io.shardline.routing.session.LockedTables} and {@link io.shardline.routing.session.TemporaryDdl}. Everything
 * here is immutable.
 */
@NullMarked
package io.shardline.routing.session;

import org.jspecify.annotations.NullMarked;
