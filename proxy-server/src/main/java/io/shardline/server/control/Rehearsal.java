package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.ServerAgreement;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesException;
import io.shardline.server.metrics.ProxyMetrics;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts an edit to the checks that a proxy makes of the servers, from outside any proxy and without changing them. */
public final class Rehearsal {
    private Rehearsal() {}

    /**
     * Returns what a proxy would do to the servers, in words for the operator.
     *
     * @param before the last accepted rules
     * @throws RulesException if a proxy would reject the edit
     */
    public static List<String> run(RulesDocument edit, @Nullable Rules before, Map<String, String> environment) {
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
            keeper.connect(rules, previous);
            Optional<String> objection = ServerAgreement.objection(keeper.settings(rules));
            if (objection.isPresent()
                    && (previous == null
                            || keeper.settings(previous).isEmpty()
                            || !objection.equals(ServerAgreement.objection(keeper.settings(previous))))) {
                throw new RulesException(objection.get());
            }
            List<String> effects = keeper.rehearse(rules, previous);
            new MoveRecords(pools, primaries, Map::of, environment, () -> rules)
                    .latest()
                    .filter(move -> !move.phase().isOver())
                    .ifPresent(move ->
                            new MoveRules(move, environment).admit(edit.text().yaml()));
            return effects;
        } catch (SQLException e) {
            throw new RulesException("cannot tell whether a resharding is under way: " + e.getMessage(), e);
        }
    }
}
