/** The lower half of the gather tier on real servers: values, reserved connections, budgets and TPC-H. */
@NullMarked
package io.shardline.it.stage;

import org.jspecify.annotations.NullMarked;
