/**
 * Statements as people read them in statistics and logs. {@link io.shardline.routing.digest.StatementText} is the entry
 * point. Everything here is immutable.
 */
@NullMarked
package io.shardline.routing.digest;

import org.jspecify.annotations.NullMarked;
