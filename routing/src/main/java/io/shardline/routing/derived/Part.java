package io.shardline.routing.derived;

/**
 * Some rows of a derived table.
 *
 * @param select computes them, with the columns of {@link Definition#filled}
 * @param condition finds them in a build
 */
public record Part(String select, String condition) {}
