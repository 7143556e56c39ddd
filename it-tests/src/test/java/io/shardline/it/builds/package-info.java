/** Derived tables without their maintainer: the tests run a definition's statements themselves, step by step. */
package io.shardline.it.builds;
