package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.UnreachableException;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesException;
import io.shardline.config.RulesStore;
import io.shardline.server.metrics.ProxyMetrics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts or rejects the rules in the store, at start-up and at each edit. After start-up it belongs to the control thread. */
final class StoreFollower {
    private static final Logger LOG = LoggerFactory.getLogger(StoreFollower.class);

    private final RulesStore store;
    private final Map<String, String> environment;
    private final ProxyMetrics metrics;
    private final CatalogKeeper keeper;
    private final RulesInForce inForce;
    private final MoveFollower moves;
    private @Nullable Edit edit;

    StoreFollower(
            RulesStore store,
            Map<String, String> environment,
            ProxyMetrics metrics,
            CatalogKeeper keeper,
            RulesInForce inForce,
            MoveFollower moves) {
        this.store = store;
        this.environment = environment;
        this.metrics = metrics;
        this.keeper = keeper;
        this.inForce = inForce;
        this.moves = moves;
    }

    /** Puts the store's rules in force, or else the last accepted ones. Throws {@link RulesException} if neither can be used. */
    void begin() {
        Edit first = new Edit(store.read());
        Optional<RulesDocument.Text> lastAccepted = store.lastAccepted();
        findMove(first.document(), lastAccepted);
        while (true) {
            try {
                startOn(first, lastAccepted);
                break;
            } catch (RulesException | UnreachableException rejection) {
                // A cutover may have passed while the servers were being read.
                if (findMove(first.document(), lastAccepted)) {
                    continue;
                }
                String reason = String.valueOf(rejection.getMessage());
                if (lastAccepted.filter(this::resume).isEmpty()) {
                    store.rejected(first.document().version(), reason);
                    throw new RulesException(store.location() + ": " + reason, rejection);
                }
                edit = first;
                rejected(first, reason);
                break;
            }
        }
        inForce.discardReadingsIf(moves::isOvertaken);
        moves.follow(true);
    }

    /** Asks the servers of the first of these texts that can be read. True if the move's state is news. */
    private boolean findMove(RulesDocument stored, Optional<RulesDocument.Text> lastAccepted) {
        for (RulesDocument document :
                Stream.concat(Stream.of(stored), lastAccepted.stream()).toList()) {
            try {
                return moves.start(document.text(), document.parse(environment));
            } catch (RulesException unreadable) {
                LOG.debug("These rules name no servers to look for a resharding on", unreadable);
            }
        }
        return false;
    }

    private void startOn(Edit first, Optional<RulesDocument.Text> lastAccepted) {
        Rules previous = lastAccepted.flatMap(this::parseIfPossible).orElse(null);
        RulesDocument.Text text = moves.admit(moves.current(first.document().text()));
        Rules rules = text.parse(environment);
        while (!inForce.replace(text.version(), rules, previous)) {
            first.keepWaiting();
            LockSupport.parkNanos(ControlPlane.TICK.toNanos());
            keeper.poll(rules);
            keeper.acknowledge();
        }
        accepted(first.document().text(), text);
    }

    private Optional<Rules> parseIfPossible(RulesDocument.Text text) {
        try {
            return Optional.of(moves.current(text).parse(environment));
        } catch (RulesException e) {
            LOG.warn("The last accepted rules are of no use to this proxy: {}", e.getMessage());
            return Optional.empty();
        }
    }

    private boolean resume(RulesDocument.Text stored) {
        try {
            RulesDocument.Text text = moves.current(stored);
            inForce.resume(text.version(), text.parse(environment));
            accepted(stored, text);
            return true;
        } catch (RulesException | UnreachableException e) {
            LOG.warn("The last accepted rules cannot be used either: {}", e.getMessage());
            return false;
        }
    }

    /** Takes the store's latest text, in place of any edit that is waiting. */
    void offer(RulesDocument document) {
        edit = new Edit(document);
    }

    void attemptIfDue() {
        if (edit != null && edit.isDue()) {
            attempt(edit);
        }
    }

    private void attempt(Edit current) {
        try {
            current.document().parse(environment);
        } catch (RulesException malformed) {
            edit = null;
            rejected(current, String.valueOf(malformed.getMessage()));
            return;
        }
        try {
            moves.follow(true);
            RulesDocument.Text text = moves.admit(current.document().text());
            if (inForce.replace(text.version(), text.parse(environment), inForce.rules())) {
                edit = null;
                accepted(current.document().text(), text);
            } else {
                current.keepWaiting();
            }
        } catch (RulesException | UnreachableException rejection) {
            rejected(current, String.valueOf(rejection.getMessage()));
        } catch (RuntimeException failure) {
            LOG.debug("The rules could not be applied", failure);
            rejected(current, "they could not be applied: " + failure);
        }
    }

    /** @param text what runs: more than the store has, while that lags behind a cutover */
    private void accepted(RulesDocument.Text stored, RulesDocument.Text text) {
        moves.runs(text);
        LOG.info("Running version {} of the rules in {}", text.version(), store.location());
        store.accepted(stored);
        metrics.rulesAccepted(text);
    }

    private void rejected(Edit refused, String reason) {
        inForce.abandonEdit();
        long version = refused.document().version();
        if (!reason.equals(refused.reason())) {
            LOG.error(
                    "Rejected the rules in {}; version {} stays in force: {}",
                    store.location(),
                    inForce.snapshot().version(),
                    reason);
            store.rejected(version, reason);
        }
        metrics.rulesRejected(version, reason, refused.reason() != null);
        refused.retryLater(reason);
    }
}
