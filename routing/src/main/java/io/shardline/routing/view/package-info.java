/**
 * Views. The default shard holds each as a real view over stand-in tables, so the server checks and prints it.
 * {@link io.shardline.routing.view.ViewReader} turns that text back into logical SQL, and
 * {@link io.shardline.routing.view.ViewPlan} puts it in the place of the view's name. All of it is immutable.
 */
@NullMarked
package io.shardline.routing.view;

import org.jspecify.annotations.NullMarked;
