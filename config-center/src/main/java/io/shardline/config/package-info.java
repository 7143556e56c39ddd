/**
 * The rules as immutable records ({@link io.shardline.config.Rules}), their YAML form with the checks that need no
 * server ({@link io.shardline.config.RulesParser}), and the places that hold them, as proxies use them
 * ({@link io.shardline.config.RulesStore}) and as commands do ({@link io.shardline.config.RulesEditor}). Print rules only
 * through {@link io.shardline.config.RulesView}, which hides passwords. Records are safe to share; their maps keep the
 * document's order.
 */
@NullMarked
package io.shardline.config;

import org.jspecify.annotations.NullMarked;
