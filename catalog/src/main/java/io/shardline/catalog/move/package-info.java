/**
 * The record of a move, which the runner writes and the proxies follow, and the steps that either may take to end a
 * cutover. The entry point is {@link io.shardline.catalog.move.MoveBook}. Everything here blocks, and is thread-safe
 * unless it says otherwise.
 */
@NullMarked
package io.shardline.catalog.move;

import org.jspecify.annotations.NullMarked;
