package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.Depth;
import io.shardline.catalog.MaskSecret;
import io.shardline.catalog.ServerAgreement;
import io.shardline.catalog.ServerLinks;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.Secret;
import io.shardline.config.ServerRule;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.Topology;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The accepted rules with their latest snapshot, and the step from one set of rules to the next. One thread. */
final class RulesInForce {
    private static final Logger LOG = LoggerFactory.getLogger(RulesInForce.class);

    private record Published(Snapshot snapshot, Catalog catalog) {}

    private final Primaries primaries;
    private final CatalogKeeper keeper;
    private final ControlPools pools;
    private final SnapshotListener listener;
    private final DriftReport driftReport;
    private final PeriodNews periodNews = new PeriodNews();
    private final MaskSecret storedSecret = new MaskSecret();
    private @Nullable Published published;
    private BooleanSupplier overtaken = () -> false;
    private volatile List<ServerRule> givenUp = List.of();
    private boolean behind;
    private boolean expecting;
    private long readings;
    private Optional<String> drift = Optional.empty();

    RulesInForce(
            Primaries primaries,
            CatalogKeeper keeper,
            ControlPools pools,
            SnapshotListener listener,
            DriftReport driftReport) {
        this.driftReport = driftReport;
        this.primaries = primaries;
        this.keeper = keeper;
        this.pools = pools;
        this.listener = listener;
    }

    Snapshot snapshot() {
        return Objects.requireNonNull(published).snapshot();
    }

    PeriodNews periodNews() {
        return periodNews;
    }

    /** With the primaries in use, which a promotion makes differ from those of the document. */
    Rules rules() {
        return snapshot().topology().rules();
    }

    /**
     * Puts rules in force, or throws {@link RulesException}.
     *
     * @return false if other proxies must first withdraw a table: call it again
     */
    boolean replace(long version, Rules written, @Nullable Rules before) {
        check(written);
        primaries.watch(written);
        if (published == null && before != null) {
            primaries.watch(before);
        }
        Rules rules = primaries.elect(written);
        Rules previous = published == null && before != null ? primaries.elect(before) : before;
        primaries.checkTakeover(rules, previous);
        behind = true;
        connect(rules, previous);
        if (!keeper.admit(rules, previous)) {
            return false;
        }
        take(version, rules);
        return true;
    }

    /** What can be told against rules without any server. */
    void check(Rules written) {
        checkFiles(written);
        listener.check(written);
    }

    /** Connects to the servers of the rules that a move leads to. Gives those rules with their present primaries. */
    Rules approach(Rules written) {
        expecting = true;
        primaries.watch(written);
        Rules rules = primaries.elect(written);
        behind = true;
        connect(rules, rules());
        // The new servers may be the only ones that a proxy finds after the cutover.
        maskSecret(rules);
        return rules;
    }

    void expect(Topology coming) {
        listener.expect(coming);
    }

    /** Keeps in reach, for recovery, those of these servers that the rules in force lack. */
    void consult(Collection<ServerRule> former) {
        List<ServerRule> lacking = former.stream()
                .filter(server -> !rules().servers().containsKey(server.name()))
                .toList();
        if (!lacking.equals(givenUp)) {
            givenUp = lacking;
            listener.consult(lacking);
        }
    }

    /** May be called from any thread. */
    boolean isGivenUp(ServerRule server) {
        return givenUp.contains(server);
    }

    /** Lets go of what was opened for a move. */
    void expectNothing() {
        if (expecting) {
            expecting = false;
            listener.expect(null);
            abandonEdit();
        }
    }

    /**
     * Follows a cutover, whose rules need no admission.
     *
     * @param prepared if given, it is put in force without asking any server, and {@link #resume} is to follow
     */
    void switchTo(long version, Rules written, @Nullable Topology prepared) {
        listener.switching();
        if (prepared == null) {
            resume(version, written);
            return;
        }
        primaries.watch(written);
        Snapshot snapshot =
                new Snapshot(version, prepared, snapshot().profile(), snapshot().maskSecret());
        primaries.publish(prepared.rules());
        periodNews.switchTo(prepared);
        listener.accept(snapshot);
        published = new Published(snapshot, Catalog.EMPTY);
        behind = true;
    }

    /** @param byCutover tells whether the servers have gone on to rules that are not in force yet */
    void discardReadingsIf(BooleanSupplier byCutover) {
        overtaken = byCutover;
    }

    /** Counts the readings of the servers, each of which uses up their announcements. */
    long readings() {
        return readings;
    }

    /** Starts on rules that were accepted before. Tables that they can no longer serve are withheld. */
    void resume(long version, Rules written) {
        primaries.watch(written);
        Rules rules = primaries.elect(written);
        readAfresh(rules);
        keeper.links().requireInitialised(rules);
        keeper.settleOn(rules);
        take(version, rules);
    }

    /** A reading from before a cutover does not fit the rules after it, and outlasts a connection that is lost meanwhile. */
    private void readAfresh(Rules rules) {
        ServerLinks links = keeper.links();
        for (int tries = 0; tries <= rules.servers().size(); tries++) {
            links.reconnect(rules);
            Set<String> reached = links.connected(rules).keySet();
            connect(rules, rules);
            if (links.connected(rules).keySet().containsAll(reached)) {
                return;
            }
        }
    }

    /** Moves to the replicas that have been promoted. Their records may lag, so tables are withheld, never refused. */
    void followPromotions() {
        Rules elected = primaries.elect(rules());
        if (!elected.equals(rules())) {
            behind = true;
            keeper.links().connect(elected, rules());
            take(snapshot().version(), elected);
        }
    }

    /** Ends an edit that did not take effect. */
    void abandonEdit() {
        keeper.settleOn(rules());
        primaries.publish(rules());
    }

    /** Publishes a new snapshot if the servers hold something new. */
    void reload(Depth depth) {
        behind = true;
        Catalog catalog = keeper.load(rules(), depth);
        // To the old rules, a cutover looks like tables that have been misplaced.
        if (catalog.unusable()
                        .equals(Objects.requireNonNull(published).catalog().unusable())
                || !overtaken.getAsBoolean()) {
            publish(snapshot().version(), rules(), catalog);
            behind = false;
        }
    }

    /** Whether the servers may have been read since the snapshot was made, so that a poll shows no change. */
    boolean isBehind() {
        return behind;
    }

    private void connect(Rules rules, @Nullable Rules previous) {
        keeper.links().connect(rules, previous);
        requireAgreement(keeper, rules, published == null ? null : rules());
    }

    /** Servers that have drifted apart while in use are no reason to refuse a new password. */
    static void requireAgreement(CatalogKeeper keeper, Rules next, @Nullable Rules inUse) {
        Optional<String> objection = ServerAgreement.objection(keeper.links().settings(next));
        if (objection.isPresent()
                && (inUse == null
                        || keeper.links().settings(inUse).isEmpty()
                        || !objection.equals(
                                ServerAgreement.objection(keeper.links().settings(inUse))))) {
            throw new RulesException(objection.get());
        }
    }

    private void take(long version, Rules rules) {
        publish(version, rules, keeper.load(rules, Depth.Whole.CHANGES));
        primaries.publish(rules);
        keeper.settleOn(rules);
        pools.retain(rules);
    }

    /** An unchanged snapshot is not replaced, since the plan cache goes with it. */
    private void publish(long version, Rules rules, Catalog catalog) {
        readings++;
        reportDrift(rules);
        driftReport.update(catalog);
        ServerProfile profile = Profiles.of(
                keeper.links().settings(rules).values(), keeper.links().zones(rules));
        Secret secret = maskSecret(rules);
        if (published != null
                && published.snapshot().version() == version
                && Objects.equals(published.snapshot().maskSecret(), secret)
                && published.snapshot().profile().equals(profile)
                && published.catalog().equals(catalog)
                && rules().equals(rules)) {
            return;
        }
        Topology topology = published == null
                ? Topology.tolerating(rules, catalog)
                : published.snapshot().topology().next(rules, catalog);
        Snapshot snapshot = new Snapshot(version, topology, profile, secret);
        periodNews.learn(topology);
        listener.accept(snapshot);
        published = new Published(snapshot, catalog);
    }

    private @Nullable Secret maskSecret(Rules rules) {
        Secret given = rules.proxy().maskSecret();
        return given != null
                        || rules.users().values().stream()
                                .noneMatch(user -> user.masks().hashes())
                ? given
                : storedSecret.keep(
                        keeper.links().connected(rules), rules.servers().size());
    }

    private void reportDrift(Rules rules) {
        Optional<String> objection = ServerAgreement.objection(keeper.links().settings(rules));
        if (!objection.equals(drift)) {
            objection.ifPresentOrElse(
                    reason -> LOG.error("Results may now depend on the shard, and no proxy will start: {}", reason),
                    () -> LOG.info("The servers' settings agree again"));
            drift = objection;
        }
    }

    private static void checkFiles(Rules rules) {
        Stream<Path> listener =
                Stream.ofNullable(rules.proxy().tls()).flatMap(tls -> Stream.of(tls.certificate(), tls.key()));
        Stream<Path> backends = rules.servers().values().stream()
                .map(ServerRule::tls)
                .flatMap(tls -> Stream.concat(Stream.ofNullable(tls.ca()), Stream.ofNullable(tls.serverPublicKey())));
        Stream.concat(listener, backends)
                .filter(file -> !Files.isReadable(file))
                .findFirst()
                .ifPresent(file -> {
                    throw new RulesException(
                            "cannot read the TLS file " + file.toAbsolutePath() + "; check its path and permissions");
                });
    }
}
