/**
 * Real servers and proxies for the integration tests. {@link io.shardline.it.harness.TestCluster} is the entry point.
 *
 * <p>Test classes run one after another in one JVM, and share the servers.
 */
@NullMarked
package io.shardline.it.harness;

import org.jspecify.annotations.NullMarked;
