/**
 * What operators can ask a proxy: one table of views, {@link io.shardline.server.admin.Views}, which admin SQL and the
 * status page share. {@link io.shardline.server.admin.Console} is the entry point. Any thread may ask; reports are made on
 * workers.
 */
@NullMarked
package io.shardline.server.admin;

import org.jspecify.annotations.NullMarked;
