package io.shardline.catalog;

/**
 * A table that Shardline did not lay out, and whose rows a {@link Relocation} brings into a logical table.
 *
 * @param server a server of the old or the new rules
 */
public record SourceTable(String database, String logicalName, String server, String schema, String table) {}
