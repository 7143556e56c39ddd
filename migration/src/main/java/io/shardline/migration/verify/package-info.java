/**
 * Compares two sets of tables, finds the rows that differ, and repairs them.
 * {@link io.shardline.migration.verify.Verifier} is the entry point. Its calls block, start threads of their own, and may
 * be made from several threads at once.
 */
@NullMarked
package io.shardline.migration.verify;

import org.jspecify.annotations.NullMarked;
