/** Tests of the copy and the change stream, apart from the resharding that uses them. */
package io.shardline.it.flow;
