/**
 * The {@code shardline} command. {@link io.shardline.cli.Main} is the entry point, and each subcommand is one class.
 *
 * <p>Commands run on the main thread; what they start is closed by a shutdown hook.
 */
@NullMarked
package io.shardline.cli;

import org.jspecify.annotations.NullMarked;
