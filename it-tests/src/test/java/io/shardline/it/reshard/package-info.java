/**
 * Resharding from end to end. A {@link io.shardline.it.reshard.Site} is two proxies with {@link
 * io.shardline.it.reshard.Traffic} through them, and the {@code shardline reshard} commands of its operator. Each client
 * has a thread and rows of its own, so its acknowledged writes, replayed on one server, give what the proxies must show.
 */
@NullMarked
package io.shardline.it.reshard;

import org.jspecify.annotations.NullMarked;
