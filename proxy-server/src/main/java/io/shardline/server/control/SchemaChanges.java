package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.ChangeClaim;
import io.shardline.catalog.Depth;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.Drift;
import io.shardline.routing.schema.Topology;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a DDL statement asks of the control thread, before and after it runs. Thread-safe. */
public final class SchemaChanges {
    private static final Duration DDL_WAIT = Duration.ofSeconds(2);
    private static final Duration DDL_LOOK = Duration.ofMillis(25);

    private final CatalogKeeper keeper;
    private final RulesInForce inForce;
    private final MoveFollower moves;
    private final Function<Runnable, CompletableFuture<Void>> controlThread;

    SchemaChanges(
            CatalogKeeper keeper,
            RulesInForce inForce,
            MoveFollower moves,
            Function<Runnable, CompletableFuture<Void>> controlThread) {
        this.keeper = keeper;
        this.inForce = inForce;
        this.moves = moves;
        this.controlThread = controlThread;
    }

    /**
     * Empty while another change runs on one of its tables. Fails with {@link SqlException} if the statement could not
     * reach all its tables, or the rules have moved them, or a resharding does.
     *
     * @param clock the timestamp that it is to run under
     */
    public CompletableFuture<Optional<DdlClearance>> beforeDdl(Route.Ddl ddl, Tokens statement, String clock) {
        return ask(() -> {
            moves.checkDdl(ddl, statement);
            return new DdlSteps(ddl, keeper, inForce).before(statement, clock);
        });
    }

    /** After {@link #afterDdl}: how the physical tables of the statement's tables differ from each other. */
    public CompletableFuture<List<Drift.Difference>> differences(Route.Ddl ddl) {
        return ask(new DdlSteps(ddl, keeper, inForce)::differences);
    }

    /** Lets the next change to the statement's tables begin. */
    public CompletableFuture<Void> endDdl(Route.Ddl ddl, DdlClearance clearance, ChangeClaim.Outcome outcome) {
        DdlSteps steps = new DdlSteps(ddl, keeper, inForce);
        return ask(() -> steps.end(clearance.claim(), outcome))
                .thenCompose(news -> news
                        ? submit(steps::announce).thenCompose(announced -> repeat(steps::othersAreCurrent, DDL_WAIT))
                        : CompletableFuture.completedFuture(null));
    }

    /** Reads every definition on the servers, which finds what was changed there directly. */
    public CompletableFuture<Topology> survey() {
        return ask(() -> {
            inForce.reload(Depth.Whole.EVERYTHING);
            return inForce.snapshot().topology();
        });
    }

    private <T> CompletableFuture<T> ask(Supplier<T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        return submit(() -> answer.complete(question.get())).thenCompose(asked -> answer);
    }

    /**
     * Follows a DDL statement, failed or not. Completes once the listener has its effect, and so have all other proxies
     * that answer in time: the client's next statement may go to any of them.
     */
    public CompletableFuture<Void> afterDdl(Route.Ddl ddl) {
        DdlSteps steps = new DdlSteps(ddl, keeper, inForce);
        long start = System.nanoTime();
        return submit(steps::announce)
                .thenCompose(announced -> repeat(steps::completeIndexes, Edit.LONGEST_WAIT))
                .thenCompose(built -> submit(steps::finishIndexes))
                // The others need about as long as this proxy did to read a large catalog.
                .thenCompose(finished ->
                        repeat(steps::othersAreCurrent, DDL_WAIT.plusNanos(2 * (System.nanoTime() - start))))
                .thenCompose(seen -> submit(steps::checkEnforced));
    }

    private CompletableFuture<Void> repeat(BooleanSupplier step, Duration limit) {
        return repeatUntil(step, System.nanoTime() + limit.toNanos());
    }

    /** Leaves the thread free between tries, since other proxies may be waiting for this one too. */
    private CompletableFuture<Void> repeatUntil(BooleanSupplier step, long deadlineNanos) {
        AtomicBoolean done = new AtomicBoolean();
        return submit(() -> done.set(step.getAsBoolean() || System.nanoTime() - deadlineNanos > 0))
                .thenCompose(tried -> done.get()
                        ? CompletableFuture.completedFuture(null)
                        : new CompletableFuture<Boolean>()
                                .completeOnTimeout(true, DDL_LOOK.toMillis(), TimeUnit.MILLISECONDS)
                                .thenCompose(paused -> repeatUntil(step, deadlineNanos)));
    }

    private CompletableFuture<Void> submit(Runnable work) {
        return controlThread.apply(work);
    }
}
