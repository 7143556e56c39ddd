/** A long run of the packaged proxy that looks for leaks; {@link io.shardline.it.soak.Soak} is the entry point. Each client has a thread. */
@NullMarked
package io.shardline.it.soak;

import org.jspecify.annotations.NullMarked;
