/**
 * What the servers hold: table definitions, and the {@code _shardline} schema with each server's identity and each
 * table's placement. {@link io.shardline.catalog.CatalogKeeper} reads it, and holds rules against it. All calls
 * block, and a keeper belongs to one thread.
 */
@NullMarked
package io.shardline.catalog;

import org.jspecify.annotations.NullMarked;
