package io.shardline.routing.view;

/** A row of a server's SHOW CREATE VIEW, asked with no current database. */
public record ViewSource(String statement, String charset, String collation) {}
