package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.load.Batch;
import io.shardline.routing.load.Batches;
import io.shardline.routing.load.LoadStatement;
import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.routing.transfer.Counts;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Condition;
import io.shardline.server.session.Session;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Carries out a {@link Route.Load}. While the shards store one batch, a worker makes the next. */
@SuppressWarnings("FutureReturnValueIgnored") // Each batch reports to the future of the whole.
final class LoadRun {
    private final StatementExecutor executor;
    private final Services services;
    private final Session session;
    private final StepResults results;
    private final Call call;
    private final LoadStatement load;
    private final Batches batches;
    private final CompletableFuture<Void> inserted = new CompletableFuture<>();
    private long records;
    private long affected;
    private long generatedId;

    LoadRun(StatementExecutor executor, Services services, StepResults results, Route.Load route, Call call) {
        this.executor = executor;
        this.services = services;
        this.session = executor.session();
        this.results = results;
        this.call = call;
        this.load = route.statement();
        this.batches = new Batches(
                load, route.charset(), session.generation().profile().maxAllowedPacket(), Condition.MAX_KEPT);
    }

    /** Gives the step that ends the statement. */
    CompletableFuture<Route> run() {
        if (!(call.out() instanceof FileSource client)) {
            throw ErrorCode.UNSUPPORTED.exception("LOAD DATA in this place");
        }
        SqlException caveat = batches.caveat();
        if (caveat != null) {
            results.warn(List.of(LoadWarnings.warning(caveat)), 1);
        }
        // The client sends its file only once.
        executor.activity().becomeUnrepeatable();
        IntFunction<CompletableFuture<byte[]>> file = client.requestFile(load.fileName());
        insertFrom(nextBatch(file), file);
        return inserted.thenCompose(all -> assignVariables()).thenApply(done -> reply());
    }

    private void insertFrom(CompletableFuture<Optional<Batch>> coming, IntFunction<CompletableFuture<byte[]>> file) {
        coming.thenCompose(next -> {
                    if (next.isEmpty()) {
                        inserted.complete(null);
                        return inserted;
                    }
                    CompletableFuture<Optional<Batch>> following = nextBatch(file);
                    return insert(next.get()).thenRun(() -> insertFrom(following, file));
                })
                .whenComplete((started, failure) -> {
                    if (failure != null) {
                        inserted.completeExceptionally(failure);
                    }
                });
    }

    /** Empty at the end of the file. */
    private CompletableFuture<Optional<Batch>> nextBatch(IntFunction<CompletableFuture<byte[]>> file) {
        return onWorker(() -> Optional.ofNullable(batches.next())).thenCompose(batch -> {
            if (batch.isPresent() || batches.hasAllParts() || inserted.isDone()) {
                return CompletableFuture.completedFuture(batch);
            }
            return file.apply(batches.wantedBytes()).thenCompose(part -> {
                executor.activity().requireNotInterrupted();
                batches.add(part);
                return nextBatch(file);
            });
        });
    }

    private <T> CompletableFuture<T> onWorker(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, services.files())
                .whenCompleteAsync((value, failure) -> {}, session.client().loop());
    }

    private CompletableFuture<Void> insert(Batch batch) {
        // A load can take hours, and cannot start over as other statements do when the rules change.
        session.follow(services.newest().get());
        results.startBatch();
        Runnable forgetWarnings = results.markWarnings();
        long before = results.warnings();
        int keptBefore = results.conditions().size();
        return results.unseen(true, () -> executor.route(call.step(batch.statement(), call.out())))
                .handle((changed, failure) -> {
                    if (failure != null) {
                        SqlException error = Failures.toError(failure);
                        throw error.equals(Execution.STALE_ROUTE) ? ErrorCode.DEFINITION_CHANGED.exception() : error;
                    }
                    List<Condition> given = results.conditions();
                    long count = results.warnings() - before - batch.echoes() + batch.warningCount();
                    forgetWarnings.run();
                    results.warn(LoadWarnings.of(batch, given.subList(keptBefore, given.size())), count);
                    add(batch, changed);
                    return null;
                });
    }

    private void add(Batch batch, Changed changed) {
        affected += changed.affectedRows();
        generatedId = generatedId == 0 ? changed.generatedId() : generatedId;
        // A row that fails a CHECK is no record, and is not among the INSERT's duplicates either.
        records += load.replace() ? batch.rows() : changed.affectedRows() + Counts.of(changed.info())[1];
    }

    /** A server sets LAST_INSERT_ID(), but reports no id. */
    private Route reply() {
        String info = "Records: " + records + "  Deleted: " + (load.replace() ? affected - records : 0) + "  Skipped: "
                + (load.replace() ? 0 : records - affected) + "  Warnings: ";
        return new Route.Done(affected, 0, generatedId, warnings -> info + warnings);
    }

    private CompletableFuture<?> assignVariables() {
        Tokens assignments = batches.lastAssignments();
        return assignments == null
                ? CompletableFuture.completedFuture(null)
                : results.unseen(false, () -> executor.route(call.step(assignments, new FetchedRows())));
    }
}
