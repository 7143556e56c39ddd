/**
 * Makes up schemas, layouts, rows and statements from a seed, and compares the proxy's answers with one server's.
 * {@link io.shardline.it.random.RandomSchemasIT} is the entry point. Each world runs on a thread of its own, and they
 * share only the report.
 *
 * <p>Every statement has one right answer: a LIMIT or a numbering follows a total order, no value stands for a group
 * of differently spelled equals, and nothing can fail on a row that another plan would not have looked at.
 */
@NullMarked
package io.shardline.it.random;

import org.jspecify.annotations.NullMarked;
