package io.shardline.server.control;

import io.shardline.catalog.Endpoint;
import io.shardline.config.Address;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.ServerRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.server.control.Sighting.Status;
import io.shardline.server.metrics.PrimaryStatus;
import io.shardline.server.metrics.ProxyMetrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches every node of every server, tells which is the primary, and holds statements while none is. Thread-safe. */
final class Primaries implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Primaries.class);

    /** Counted from the start of an outage, so that a server which stays dead fails its statements at once. */
    private static final Duration HOLD = Duration.ofSeconds(5);

    private static final Duration CHECK_WAIT = Duration.ofMillis(300);

    private record Gate(Outage outage, long holdUntilNanos, CompletableFuture<Void> changed) {}

    private final ProxyMetrics metrics;
    private final Runnable onPromotion;
    private final Map<String, Gate> gates = new ConcurrentHashMap<>();
    private volatile Consumer<Address> onUnresponsive = address -> {};

    private final Map<Endpoint, NodeProbe> probes = new HashMap<>();
    private final Map<String, Address> incumbents = new HashMap<>();
    private final Set<Address> deposed = new HashSet<>();
    private Map<String, ServerRule> published = Map.of();
    private boolean closed;

    /** {@code onPromotion} must not block; it should lead to {@link #elect} and {@link #publish}. */
    Primaries(ProxyMetrics metrics, Runnable onPromotion) {
        this.metrics = metrics;
        this.onPromotion = onPromotion;
    }

    void onUnresponsive(Consumer<Address> listener) {
        onUnresponsive = listener;
    }

    /** Starts to probe the nodes of these rules, and waits for a first word. A slow replica does not delay an edit. */
    void watch(Rules rules) {
        List<CompletableFuture<Void>> firstProbes = new ArrayList<>();
        synchronized (this) {
            for (ServerRule server : rules.servers().values()) {
                for (Endpoint endpoint : closed ? List.<Endpoint>of() : Endpoint.allOf(server)) {
                    NodeProbe probe =
                            probes.computeIfAbsent(endpoint, node -> new NodeProbe(node, this::observed).start());
                    boolean decisive = published.isEmpty() || endpoint.address().equals(server.primary());
                    firstProbes.add(within(
                            decisive ? NodeProbe.TIMEOUT.plus(CHECK_WAIT) : CHECK_WAIT, List.of(probe.firstProbe())));
                }
            }
        }
        firstProbes.forEach(CompletableFuture::join);
    }

    /** The rules with each server's present primary. */
    synchronized Rules elect(Rules rules) {
        Map<String, ServerRule> servers = new LinkedHashMap<>();
        rules.servers()
                .forEach((name, server) -> servers.put(name, election(server).applyTo(server)));
        return new Rules(rules.users(), servers, rules.databases(), rules.proxy(), rules.redis());
    }

    /** Throws {@link RulesException} for elected rules that would lose a server's writes, or by an edit stop them. */
    synchronized void checkTakeover(Rules next, @Nullable Rules previous) {
        for (ServerRule server : next.servers().values()) {
            ServerRule before = previous == null ? null : previous.servers().get(server.name());
            Election election = election(server);
            if (!published.isEmpty()
                    && election.isContested()
                    && (before == null || !election(before).isContested())) {
                throw new RulesException(
                        "server " + server.name() + " would take no writes: " + election.describeContest());
            }
            if (before == null || !before.primary().equals(server.primary())) {
                Succession.check(
                        server,
                        sightings(server),
                        before == null
                                ? Sighting.NONE
                                : sightings(before).getOrDefault(before.primary(), Sighting.NONE));
            }
        }
    }

    /** Notes that the listener has these elected rules, and stops probing other nodes. */
    void publish(Rules rules) {
        List<Address> replaced = new ArrayList<>();
        synchronized (this) {
            for (ServerRule server : rules.servers().values()) {
                ServerRule before = published.get(server.name());
                if (before != null
                        && server.replicas().stream()
                                .anyMatch(replica -> replica.address().equals(before.primary()))) {
                    LOG.warn(
                            "The primary of server {} is now {}, in place of {}",
                            server.name(),
                            server.primary(),
                            before.primary());
                    replaced.add(before.primary());
                    metrics.promoted(server.name());
                }
                deposed.remove(server.primary());
                incumbents.computeIfPresent(server.name(), (name, old) -> server.primary());
            }
            deposed.addAll(replaced);
            published = rules.servers();
            incumbents.keySet().retainAll(published.keySet());
            Set<Endpoint> used = published.values().stream()
                    .flatMap(server -> Endpoint.allOf(server).stream())
                    .collect(Collectors.toSet());
            probes.entrySet().removeIf(probe -> {
                boolean unused = !used.contains(probe.getKey());
                if (unused) {
                    probe.getValue().close();
                }
                return unused;
            });
        }
        // Before held statements go on, so that none of them meets a connection to the old primary.
        replaced.forEach(onUnresponsive);
        review();
    }

    /** See {@link ControlPlane#isUndisputed}. */
    synchronized boolean isUndisputed(ServerRule server) {
        ServerRule current = published.get(server.name());
        return current != null
                && current.primary().equals(server.primary())
                && !gates.containsKey(server.name())
                && election(current).claimants().equals(List.of(server.primary()));
    }

    synchronized Map<String, PrimaryStatus> health() {
        Map<String, PrimaryStatus> health = new LinkedHashMap<>();
        published.forEach(
                (name, server) -> health.put(name, new PrimaryStatus(isUndisputed(server) ? null : problem(server))));
        return health;
    }

    private String problem(ServerRule server) {
        Gate gate = gates.get(server.name());
        if (gate != null) {
            return gate.outage().reason();
        }
        return switch (sightings(server)
                .getOrDefault(server.primary(), Sighting.NONE)
                .status()) {
            case DOWN, UNRESPONSIVE -> "its primary " + server.primary() + " is down";
            case READ_ONLY -> "its primary " + server.primary() + " is read-only";
            case WRITABLE, UNKNOWN -> "its primary " + server.primary() + " has not passed a probe";
        };
    }

    /** The nodes of a server whose latest probe failed. */
    synchronized List<Address> unreachable(ServerRule server) {
        return sightings(server).entrySet().stream()
                .filter(node -> node.getValue().status() == Status.DOWN
                        || node.getValue().status() == Status.UNRESPONSIVE)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** False if the rule's primary is being probed, and was not seen to take writes. */
    synchronized boolean mayAnswer(ServerRule server) {
        return !probes.containsKey(Endpoint.of(server, server.primary()))
                || election(server).claimants().contains(server.primary());
    }

    /** See {@link ControlPlane#awaitPrimary}. */
    @Nullable
    CompletableFuture<Void> await(String server, boolean write) {
        Gate gate = gates.get(server);
        if (gate == null || !gate.outage().stops(write)) {
            return null;
        }
        // The operator may have set read_only right a moment ago; asking a frozen node would only waste time.
        boolean recheck = gate.outage().kind() != Outage.Kind.UNRESPONSIVE
                && gate.outage().kind() != Outage.Kind.DOWN;
        return recheck ? check(server).thenCompose(checked -> pass(server, write)) : pass(server, write);
    }

    private CompletableFuture<Void> pass(String server, boolean write) {
        Gate gate = gates.get(server);
        if (gate == null || !gate.outage().stops(write)) {
            return CompletableFuture.completedFuture(null);
        }
        long left = gate.holdUntilNanos() - System.nanoTime();
        if (gate.outage().holds() && left > 0) {
            return within(Duration.ofNanos(left), List.of(gate.changed())).thenCompose(woken -> pass(server, write));
        }
        return gate.outage().kind() == Outage.Kind.DOWN
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.failedFuture(ErrorCode.SERVER_UNAVAILABLE.exception(
                        "server " + server, gate.outage().reason()));
    }

    /** Probes the server's nodes now. One that is slow to answer is not waited for. */
    synchronized CompletableFuture<Void> check(String server) {
        return within(
                CHECK_WAIT,
                Stream.ofNullable(published.get(server))
                        .flatMap(rule -> Endpoint.allOf(rule).stream())
                        .flatMap(endpoint -> Stream.ofNullable(probes.get(endpoint)))
                        .filter(probe -> probe.sighting().status() != Status.UNRESPONSIVE)
                        .map(NodeProbe::probeNow)
                        .toList());
    }

    private void observed(NodeProbe probe) {
        review();
        if (probe.sighting().status() == Status.UNRESPONSIVE) {
            onUnresponsive.accept(probe.address());
        }
    }

    private void review() {
        List<Gate> ended = new ArrayList<>();
        synchronized (this) {
            Set<String> names = new HashSet<>(gates.keySet());
            names.addAll(published.keySet());
            for (String name : names) {
                ServerRule server = published.get(name);
                Outage outage = server == null ? null : outageOf(server);
                Gate gate = gates.get(name);
                if (!Objects.equals(outage, gate == null ? null : gate.outage())) {
                    replaceGate(name, gate, outage);
                    Stream.ofNullable(gate).forEach(ended::add);
                }
            }
        }
        ended.forEach(gate -> gate.changed().complete(null));
    }

    private @Nullable Outage outageOf(ServerRule server) {
        Map<Address, Sighting> nodes = sightings(server);
        nodes.forEach((address, sighting) -> {
            if (sighting.status() == Status.READ_ONLY) {
                deposed.remove(address);
            }
        });
        Election election = election(server);
        if (election.claimants().equals(List.of(server.primary()))) {
            incumbents.put(server.name(), server.primary());
        }
        return Outage.of(election, server.primary(), nodes);
    }

    private void replaceGate(String server, @Nullable Gate old, @Nullable Outage outage) {
        if (outage == null) {
            gates.remove(server);
            LOG.info("Server {} has a usable primary", server);
            return;
        }
        boolean switching = outage.kind() == Outage.Kind.SWITCHING;
        long holdUntil = old != null && old.outage().holds() && !switching
                ? old.holdUntilNanos()
                : System.nanoTime() + HOLD.toNanos();
        gates.put(server, new Gate(outage, holdUntil, new CompletableFuture<>()));
        if (switching) {
            onPromotion.run();
        } else {
            LOG.warn("Server {}: {}", server, outage.reason());
        }
    }

    private Election election(ServerRule server) {
        return Election.hold(server.name(), sightings(server), incumbents.get(server.name()), deposed);
    }

    private Map<Address, Sighting> sightings(ServerRule server) {
        Map<Address, Sighting> nodes = new LinkedHashMap<>();
        for (Endpoint endpoint : Endpoint.allOf(server)) {
            NodeProbe probe = probes.get(endpoint);
            nodes.put(endpoint.address(), probe == null ? Sighting.NONE : probe.sighting());
        }
        return nodes;
    }

    private static CompletableFuture<Void> within(Duration limit, List<CompletableFuture<Void>> events) {
        return CompletableFuture.allOf(events.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> true)
                .completeOnTimeout(false, limit.toNanos(), TimeUnit.NANOSECONDS)
                .thenAccept(inTime -> {});
    }

    @Override
    public synchronized void close() {
        closed = true;
        probes.values().forEach(NodeProbe::close);
    }
}
