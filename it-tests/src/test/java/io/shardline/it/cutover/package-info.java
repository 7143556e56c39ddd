/** The corners of the cutover's protocol, with the test in the runner's place. */
@NullMarked
package io.shardline.it.cutover;

import org.jspecify.annotations.NullMarked;
