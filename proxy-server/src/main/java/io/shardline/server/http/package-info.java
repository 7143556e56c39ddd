/**
 * The HTTP listener for metrics and probes. {@link io.shardline.server.http.HttpEndpoints} is the entry point. Requests
 * run on its own threads, never on an event loop.
 */
@NullMarked
package io.shardline.server.http;

import org.jspecify.annotations.NullMarked;
