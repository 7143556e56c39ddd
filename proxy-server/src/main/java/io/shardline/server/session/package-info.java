/**
 * What one server would remember about a client. A {@link io.shardline.server.session.Session} is used only on the
 * event loop of its client, or by a planner thread while that loop waits for the plan.
 */
@NullMarked
package io.shardline.server.session;

import org.jspecify.annotations.NullMarked;
