/** Physical names: the tables' side of resharding, and tables that are adopted in place. */
@NullMarked
package io.shardline.it.names;

import org.jspecify.annotations.NullMarked;
