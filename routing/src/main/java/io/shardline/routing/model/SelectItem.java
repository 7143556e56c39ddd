package io.shardline.routing.model;

import org.jspecify.annotations.Nullable;

/** @param span the whole item, with any parentheses around the expression and with its alias */
public record SelectItem(
        Span span, Expression expression, @Nullable String alias) {}
