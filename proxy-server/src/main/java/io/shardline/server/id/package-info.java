/**
 * Values for AUTO_INCREMENT columns. {@link io.shardline.server.id.IdService} is the entry point. Event loops take ids
 * from memory under a short lock; whatever needs a server runs on the threads of the service.
 */
@NullMarked
package io.shardline.server.id;

import org.jspecify.annotations.NullMarked;
