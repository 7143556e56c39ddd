package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesException;
import io.shardline.config.ServerRule;
import io.shardline.server.metrics.ProxyMetrics;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An edit that has passed the checks that a proxy makes of the servers, from outside any proxy and without changing them.
 *
 * @param effects what a proxy would do to the servers, and what could not be checked, in words for the operator
 * @param serversUp with their present primaries
 */
public record Rehearsal(List<String> effects, List<ServerRule> serversUp) {
    /**
     * Makes the checks.
     *
     * @param before the last accepted rules
     * @throws RulesException if a proxy would reject the edit
     */
    public static Rehearsal run(RulesDocument edit, @Nullable Rules before, Map<String, String> environment) {
        Rules written = edit.parse(environment);
        try (Primaries primaries = new Primaries(new ProxyMetrics(), () -> {});
                CatalogKeeper keeper = CatalogKeeper.observer();
                ControlPools pools = new ControlPools()) {
            Rules previous = null;
            if (before != null) {
                primaries.watch(before);
                previous = primaries.elect(before);
                primaries.publish(previous);
            }
            primaries.watch(written);
            Rules rules = primaries.elect(written);
            primaries.checkTakeover(rules, previous);
            keeper.links().connect(rules, previous);
            RulesInForce.requireAgreement(keeper, rules, previous);
            List<String> effects = new ArrayList<>(keeper.rehearse(rules, previous));
            for (ServerRule server : rules.servers().values()) {
                primaries
                        .unreachable(server)
                        .forEach(node -> effects.add(node + " of " + server.name()
                                + " is down or refuses the login, so it was not checked"));
            }
            new MoveRecords(pools, primaries, Map::of, environment, () -> rules)
                    .latest()
                    .filter(move -> !move.phase().isOver())
                    .ifPresent(move ->
                            new MoveRules(move, environment).admit(edit.text().yaml()));
            return new Rehearsal(
                    effects,
                    rules.servers().values().stream()
                            .filter(primaries::mayAnswer)
                            .toList());
        } catch (SQLException e) {
            throw new RulesException("cannot tell whether a resharding is under way: " + e.getMessage(), e);
        }
    }
}
