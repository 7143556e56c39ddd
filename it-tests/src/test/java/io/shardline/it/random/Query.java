package io.shardline.it.random;

import java.util.List;

/**
 * A query and its columns, each under its label.
 *
 * @param ordered whether the order of its rows is determined
 */
record Query(String sql, List<Value> columns, boolean ordered) {}
