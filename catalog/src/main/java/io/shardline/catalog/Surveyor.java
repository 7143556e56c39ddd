package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Makes one survey after another, each from what the earlier ones have learned and built. */
final class Surveyor {
    private final Collations collations = new Collations();
    private final Adoptions adoptions = new Adoptions();
    private @Nullable Topology last;

    /** With {@code edit}, a table that lies only on the default shard is one whose rule is new, not half created. */
    Survey survey(Rules rules, Servers servers, boolean edit) throws SQLException {
        return survey(rules, servers, new Holdings(servers), edit);
    }

    Adoptions adoptions() {
        return adoptions;
    }

    Survey survey(Rules rules, Servers servers, Holdings holdings, boolean edit) throws SQLException {
        Topology ruled = last != null && last.rules().equals(rules) ? last : Topology.build(rules, Catalog.EMPTY);
        Survey survey = new Survey(ruled, servers, holdings, collations, edit);
        last = survey.topology();
        return survey;
    }
}
