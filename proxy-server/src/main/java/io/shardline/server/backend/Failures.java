package io.shardline.server.backend;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Failure handling for chains of asynchronous steps. */
public final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

    private Failures() {}

    /** The error that a client is to see. Anything unforeseen is logged. */
    public static SqlException toError(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return toError(failure.getCause());
        }
        if (failure instanceof SqlException error) {
            return error;
        }
        LOG.error("Unexpected failure", failure);
        return ErrorCode.INTERNAL.exception(failure.toString());
    }

    /** Runs a step, and turns what it throws into a failed future. */
    public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** As {@code thenCompose}, for a step that has usually succeeded already: that one adds no link to the chain. */
    public static <T, R> CompletableFuture<R> then(CompletableFuture<T> step, Function<T, CompletableFuture<R>> next) {
        if (!step.isDone() || step.isCompletedExceptionally()) {
            return step.thenCompose(next);
        }
        return attempt(() -> next.apply(step.join()));
    }

    /** Runs a clean-up after a step, however it ended. The step's failure wins over the clean-up's. */
    @SuppressWarnings("FutureReturnValueIgnored") // The nested future is flattened.
    public static <T> CompletableFuture<T> always(
            CompletableFuture<T> step, Function<@Nullable SqlException, CompletableFuture<?>> cleanUp) {
        return step.handle((value, failure) -> {
                    if (failure == null) {
                        return cleanUp.apply(null).thenApply(ignored -> value);
                    }
                    SqlException error = toError(failure);
                    return cleanUp.apply(error).<T>handle((ignored, alsoFailed) -> {
                        throw error;
                    });
                })
                .thenCompose(Function.identity());
    }
}
