/** The maintainer of derived tables, and its commands, on real servers. */
@NullMarked
package io.shardline.it.derived;

import org.jspecify.annotations.NullMarked;
