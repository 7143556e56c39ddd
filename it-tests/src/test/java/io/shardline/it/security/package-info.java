/** The proxy's own guards and limits, tried by clients that overstep them. */
@NullMarked
package io.shardline.it.security;

import org.jspecify.annotations.NullMarked;
