/**
 * Runs the programs that both the tests and the benchmark drive: the packaged proxy and sysbench.
 *
 * <p>Every method blocks, and is called from one thread.
 */
@NullMarked
package io.shardline.it.tools;

import org.jspecify.annotations.NullMarked;
