/**
 * What the steps of a write share when they have a server compute values in one statement and store them in another:
 * {@link io.shardline.routing.transfer.Passage} for their SQL, {@link io.shardline.routing.transfer.Transfer} for one
 * value, and {@link io.shardline.routing.transfer.TableCopy} for whole rows. Everything here is immutable.
 */
@NullMarked
package io.shardline.routing.transfer;

import org.jspecify.annotations.NullMarked;
