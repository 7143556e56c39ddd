/**
 * What differs between MariaDB and MySQL. {@link io.shardline.catalog.flavor.Flavor} is the entry point. Everything is
 * immutable; methods that take a JDBC connection block, and never run on an event loop.
 */
@NullMarked
package io.shardline.catalog.flavor;

import org.jspecify.annotations.NullMarked;
