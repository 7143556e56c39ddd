/**
 * How fresh each derived table is. The maintainer writes {@link io.shardline.catalog.derived.StatusBook}, and the proxies
 * report from it. Which rows clients read does not depend on it: a build itself says whether it is complete. Calls block.
 */
@NullMarked
package io.shardline.catalog.derived;

import org.jspecify.annotations.NullMarked;
