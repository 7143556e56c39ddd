/**
 * Decides where a statement can run. {@link io.shardline.routing.analysis.Analysis} resolves its names and proves which
 * rows of each table matter to it; {@link io.shardline.routing.analysis.Distribution} turns that, and one execution's
 * literals, into targets. An analysis is built on one worker thread. What plans keep of it is immutable.
 */
@NullMarked
package io.shardline.routing.analysis;

import org.jspecify.annotations.NullMarked;
