/** Wires the proxy together. {@link io.shardline.server.Proxy} is the entry point, and is safe to use from any thread. */
@NullMarked
package io.shardline.server;

import org.jspecify.annotations.NullMarked;
