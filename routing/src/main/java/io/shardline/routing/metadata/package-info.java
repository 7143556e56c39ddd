/**
 * information_schema under logical names. {@link io.shardline.routing.metadata.MetadataPlan} fetches the rows that a
 * statement can need from the shards, renames them, and routes the statement again with those rows written into it.
 */
@NullMarked
package io.shardline.routing.metadata;

import org.jspecify.annotations.NullMarked;
