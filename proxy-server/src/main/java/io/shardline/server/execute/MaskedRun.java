package io.shardline.server.execute;

import io.shardline.config.Secret;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.mask.MaskSql;
import io.shardline.routing.mask.Masker;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Lays a session's masks on each statement of its client, and on none that is made from one. */
final class MaskedRun {
    private final Session session;
    private final Services services;
    private final Function<Tokens, CompletableFuture<?>> refresh;

    /** While a masked statement runs. The INSERT of a CREATE TABLE ... SELECT must not hash its hashes. */
    private boolean running;

    /** @param refresh has the session follow what has been made on the servers, and go on with a statement */
    MaskedRun(Session session, Services services, Function<Tokens, CompletableFuture<?>> refresh) {
        this.session = session;
        this.services = services;
        this.refresh = refresh;
    }

    boolean applies() {
        return !running && !session.context().user().masks().isEmpty();
    }

    void admit(Tokens statement) {
        if (applies()) {
            Masker.admit(statement, session.context().user());
        }
    }

    /** Does the work with the masked statement. */
    <T> CompletableFuture<T> run(Tokens statement, Function<Tokens, CompletableFuture<T>> work) {
        if (!applies()) {
            return work.apply(statement);
        }
        // The masks must see the body of a function that has just been made on a server.
        CompletableFuture<?> known = RoutineBody.callsUnknown(
                        statement, session.context(), session.generation().topology())
                ? refresh.apply(statement)
                : CompletableFuture.completedFuture(null);
        return known.thenCompose(ready -> masker()).thenCompose(masker -> {
            Tokens masked = masker.apply(statement, session.context());
            return withKey(masked, () -> work.apply(masked));
        });
    }

    private CompletableFuture<Masker> masker() {
        Generation generation = session.generation();
        UserRule user = session.context().user();
        Masker cached = generation.router().cachedMasker(user);
        return cached != null
                ? CompletableFuture.completedFuture(cached)
                : CompletableFuture.supplyAsync(
                                () -> generation
                                        .router()
                                        .masker(user, generation.profile().dialect()),
                                services.planners())
                        .whenCompleteAsync(
                                (masker, failure) -> {}, session.client().loop());
    }

    private <T> CompletableFuture<T> withKey(Tokens masked, Supplier<CompletableFuture<T>> work) {
        Runnable forgetKey = session.override(
                session.context().user().masks().hashes() && MaskSql.needsKey(masked) ? key() : Map.of());
        running = true;
        return Failures.attempt(work).whenComplete((result, failure) -> {
            running = false;
            forgetKey.run();
        });
    }

    private Map<String, String> key() {
        Secret secret = session.generation().maskSecret();
        if (secret == null) {
            throw ErrorCode.MASKED.exception(
                    "read a hashed column until all servers have been up at once, to make the secret; or set proxy.mask-secret");
        }
        return Map.of(Settings.userVariable(MaskSql.KEY_VARIABLE), MaskSql.key(secret));
    }
}
