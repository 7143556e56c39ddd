/**
 * Carries values from one server to another unchanged. {@link io.shardline.routing.stage.ValueType} says how a value is
 * fetched, declared and written as a literal; {@link io.shardline.routing.stage.Staging} makes an evaluation of gathered
 * rows and the SQL that reads them. Types and tables are immutable; a {@code Staging} belongs to one thread. What reads
 * stored rows may block as they do.
 */
@NullMarked
package io.shardline.routing.stage;

import org.jspecify.annotations.NullMarked;
