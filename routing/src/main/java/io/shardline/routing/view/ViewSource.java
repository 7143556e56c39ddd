package io.shardline.routing.view;

/**
 * A row of a server's SHOW CREATE VIEW, asked with no current database.
 *
 * @param statement one character for each byte: it is UTF-8, but for literals that name another character set
 */
public record ViewSource(String statement, String charset, String collation) {}
