package io.shardline.it.cutover;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.Dialer;
import io.shardline.catalog.Relocation;
import io.shardline.catalog.TableMove;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.MovePlan;
import io.shardline.catalog.move.MovingTable;
import io.shardline.catalog.move.Pause;
import io.shardline.catalog.move.Phase;
import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.it.harness.TestCluster;
import io.shardline.local.Wait;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.copy.Flow;
import io.shardline.migration.copy.Throttle;
import io.shardline.migration.cutover.Cutover;
import io.shardline.migration.cutover.Cutover.Outcome;
import io.shardline.migration.cutover.PauseLimit;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Brings a move to the point where it is ready, and leaves the rest to the test. It never writes the rules store. */
final class StandInRunner implements AutoCloseable {
    /** No test depends on how fast the machine is. */
    static final Duration PATIENCE = Duration.ofSeconds(15);

    final MoveBook book;
    final Relocation relocation;
    final Flow flow;
    final Cutover cutover;
    private final ServerPools servers;

    StandInRunner(TestCluster cluster, String fromText, String toText) throws SQLException, InterruptedException {
        Rules from = RulesParser.parse(fromText, cluster.environment());
        Rules to = RulesParser.parse(toText, cluster.environment());
        servers = ServerPools.of(ConnectionGuard.NONE, from, to);
        relocation = Relocation.plan(from, to, List.of(), Dialer.DIRECT);
        List<MovingTable> tables = relocation.tables().stream()
                .map(move -> new MovingTable(move.database(), move.table()))
                .toList();
        book = new MoveBook(
                new MovePlan(relocation.generation(), MoveBook.homeFor(from, to), fromText, toText, tables, false),
                from,
                to,
                servers::connect);
        relocation.createShadows();
        book.begin("");
        flow = new Flow(
                servers,
                "test",
                relocation.tables().stream()
                        .filter(move -> !move.targets().isEmpty())
                        .map(this::feed)
                        .toList());
        flow.start(Throttle.DEFAULT);
        flow.catchUp();
        book.enter(Phase.READY);
        cutover = cutoverWithin(PATIENCE);
    }

    private Feed feed(TableMove move) {
        Map<Part, Part> fences = new HashMap<>();
        relocation.fenced().forEach((live, fenced) -> fences.put(Part.of(live), Part.of(fenced)));
        Dataset old = Dataset.of(Objects.requireNonNull(relocation.before().database(move.database()))
                .table(move.table()));
        return new Feed(
                old.only(parts(move.sources())).fencedAs(fences),
                List.of(Dataset.of(move.shadowed()).only(parts(move.targets()))));
    }

    private static List<Part> parts(List<PhysicalTable> tables) {
        return tables.stream().map(Part::of).toList();
    }

    Cutover cutoverWithin(Duration holdLimit) {
        return new Cutover(book, relocation, flow::catchUp, PauseLimit.of(holdLimit));
    }

    void awaitProxies() {
        Wait.until("every proxy knows of the move", cutover::awaitProxies);
    }

    /** Tries until the new rules are live. */
    void cutOver(Cutover.Step beforeCommit) {
        Wait.until(
                "the cutover is done",
                Duration.ofMinutes(2),
                () -> cutover.cutOver(beforeCommit) instanceof Outcome.Switched);
        flow.close();
        awaitProxies();
    }

    /** Tries until a try is undone for this reason. None may succeed. */
    void failToCutOver(String reason) {
        failToCutOver(reason, cutoverWithin(Duration.ofMillis(500)));
    }

    void failToCutOver(String reason, Cutover hasty) {
        try (hasty) {
            Wait.until("a cutover is undone since " + reason, Duration.ofMinutes(2), () -> {
                Outcome outcome = hasty.cutOver(() -> {});
                assertThat(book.read().phase()).isEqualTo(Phase.READY);
                return ((Outcome.Undone) outcome).reason().contains(reason);
            });
        }
    }

    /** Tries until the step has run, just before the commit point. Gives the reason why that try was undone. */
    String undoneBy(Cutover.Step beforeCommit) throws SQLException {
        AtomicBoolean ran = new AtomicBoolean();
        AtomicReference<Outcome> outcome = new AtomicReference<>();
        Wait.until("a try has reached its commit point", Duration.ofMinutes(2), () -> {
            outcome.set(cutover.cutOver(() -> {
                ran.set(true);
                beforeCommit.run();
            }));
            return ran.get();
        });
        assertThat(book.read().phase()).isEqualTo(Phase.READY);
        return ((Outcome.Undone) Objects.requireNonNull(outcome.get())).reason();
    }

    /** Takes the first steps of a cutover, whatever the proxies say. Closing the pause is the runner's death. */
    Pause hold(Duration limit) throws SQLException {
        AtomicReference<Pause> taken = new AtomicReference<>();
        Wait.until("no proxy has the pause", () -> {
            Pause.take(book).ifPresent(taken::set);
            return taken.get() != null;
        });
        Pause pause = Objects.requireNonNull(taken.get());
        assertThat(pause.approach(Duration.ofMinutes(1))).isTrue();
        relocation.requireUnchanged();
        assertThat(pause.hold(limit)).isTrue();
        return pause;
    }

    void awaitPhase(Phase phase) {
        Wait.until("the move is " + phase, () -> book.read().phase() == phase);
    }

    @Override
    public void close() {
        cutover.close();
        flow.close();
        relocation.close();
        servers.close();
    }
}
