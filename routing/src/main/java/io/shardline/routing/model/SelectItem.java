package io.shardline.routing.model;

import org.jspecify.annotations.Nullable;

/** An item of a select list. Its span includes any parentheses around the expression, and its alias. */
public record SelectItem(
        Span span, Expression expression, @Nullable String alias) {}
