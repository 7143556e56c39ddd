/**
 * Who may log in, and how much of the proxy each user may take. {@link io.shardline.server.access.Logins} checks
 * passwords and throttles guessing; {@link io.shardline.server.access.Shares} counts connections and running sessions.
 * Both are shared by all threads.
 */
@NullMarked
package io.shardline.server.access;

import org.jspecify.annotations.NullMarked;
