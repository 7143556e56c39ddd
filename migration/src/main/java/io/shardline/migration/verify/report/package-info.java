/**
 * What a verification found, and its text, JSON and HTML. {@link io.shardline.migration.verify.report.Report} is the
 * entry point. Its values are immutable; a builder belongs to one thread.
 */
@NullMarked
package io.shardline.migration.verify.report;

import org.jspecify.annotations.NullMarked;
