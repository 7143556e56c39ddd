/**
 * The authority on SQL text: {@link io.shardline.routing.lex.Lexer} reads a client's bytes as the server will, under
 * the session's {@link io.shardline.routing.lex.Dialect}. Its results are not changed afterwards, so they may be handed
 * to another thread.
 */
@NullMarked
package io.shardline.routing.lex;

import org.jspecify.annotations.NullMarked;
