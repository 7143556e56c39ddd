/**
 * Our own small model of a statement, in which every node knows its tokens. {@link
 * io.shardline.routing.model.StatementReader} builds it, with JSqlParser, when the plan cache misses. The model holds no
 * text and no literal values, so it describes every statement of one shape. It is immutable.
 */
@NullMarked
package io.shardline.routing.model;

import org.jspecify.annotations.NullMarked;
