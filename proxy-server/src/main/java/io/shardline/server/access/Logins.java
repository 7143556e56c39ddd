package io.shardline.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.MoreExecutors;
import io.shardline.config.Password;
import io.shardline.config.Rules;
import io.shardline.config.UserRule;
import io.shardline.protocol.AuthPlugin;
import io.shardline.protocol.PasswordKey;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks passwords, for MySQL clients and for the status page. */
public final class Logins {
    private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
    private static final int MAX_NAME_LENGTH = 128;
    private static final int MAX_LEARNED = 10_000;

    private final Supplier<Rules> rules;
    private final Executor workers;
    private final Throttle throttle = new Throttle(Ticker.systemTicker());
    private final Supplier<PasswordKey> key = Suppliers.memoize(PasswordKey::new);
    private final long decoySeed = new SecureRandom().nextLong();

    /** The cache of caching_sha2_password: what checks a scramble, for each hash whose password has been seen. */
    private final Cache<Password, byte[]> learned =
            Caffeine.newBuilder().maximumSize(MAX_LEARNED).build();

    /** @param workers for slow hashes and RSA */
    public Logins(Supplier<Rules> rules, Executor workers) {
        this.rules = rules;
        this.workers = workers;
    }

    /**
     * Whether this is the user's password, from an address that the user may use. Blocks while the address is throttled.
     *
     * @throws io.shardline.protocol.SqlException if too many of its attempts are waiting
     */
    public boolean admits(String user, String password, InetAddress from) {
        return claim(user, from, MoreExecutors.directExecutor())
                .isPassword(() -> password.getBytes(UTF_8))
                .join();
    }

    /** Starts a login. Its futures complete on {@code executor}, or at once. */
    public Claim claim(String user, InetAddress from, Executor executor) {
        return new Claim(user, from, executor);
    }

    /** The key with which clients encrypt a password outside TLS. It is made at its first use. */
    public CompletableFuture<String> publicKey() {
        return CompletableFuture.supplyAsync(() -> key.get().publicPem(), workers);
    }

    /**
     * A client's claim to be some user. One that cannot succeed, for its name or its address, goes through the same
     * steps and the same work as a wrong password.
     */
    public final class Claim {
        private final String name;
        private final InetAddress from;
        private final Executor executor;
        private final Throttle.Source source;
        private final @Nullable UserRule user;
        private final Password password;

        private Claim(String name, InetAddress from, Executor executor) {
            Rules current = rules.get();
            List<UserRule> all = List.copyOf(current.users().values());
            UserRule decoy = all.get(Math.floorMod(
                    Hashing.sipHash24(decoySeed, ~decoySeed)
                            .hashString(name, UTF_8)
                            .asLong(),
                    all.size()));
            this.name = name;
            this.from = from;
            this.executor = executor;
            this.source = Throttle.Source.of(from, Ascii.truncate(name, MAX_NAME_LENGTH, "..."));
            this.user = current.account(name);
            this.password = (user == null ? decoy : user).password();
        }

        /** The client's own method, if the password can be checked by it. */
        public AuthPlugin method(AuthPlugin clients, boolean secure) {
            if (password instanceof Password.SaltedHash) {
                return AuthPlugin.CACHING_SHA2_PASSWORD;
            }
            return password instanceof Password.NativeHash && !secure ? AuthPlugin.NATIVE_PASSWORD : clients;
        }

        /** Whether a scramble that proves nothing is to be followed by the password itself. */
        public boolean mayNeedPassword(AuthPlugin method) {
            return method == AuthPlugin.CACHING_SHA2_PASSWORD && !(password instanceof Password.Plain);
        }

        public CompletableFuture<Boolean> isScramble(AuthPlugin method, byte[] scramble, byte[] nonce) {
            byte[] verifier = verifier(method);
            if (verifier == null) {
                return CompletableFuture.completedFuture(false);
            }
            return throttle.turn(source, executor)
                    .thenApply(turn -> verdict(method.verifies(scramble, nonce, verifier)));
        }

        private byte @Nullable [] verifier(AuthPlugin method) {
            if (password instanceof Password.Plain plain) {
                return method.verifier(plain.text().value().getBytes(UTF_8));
            }
            if (method == AuthPlugin.CACHING_SHA2_PASSWORD) {
                return learned.getIfPresent(password);
            }
            return password instanceof Password.NativeHash hash ? hash.digest() : null;
        }

        /** Checks the password as caching_sha2_password sends it: as it is inside TLS, and else under the key */
        public CompletableFuture<Boolean> isPassword(byte[] sent, byte[] nonce, boolean secure) {
            return isPassword(
                    () -> AuthPlugin.readClearPassword(secure ? sent : key.get().decrypt(sent, nonce)));
        }

        private CompletableFuture<Boolean> isPassword(Supplier<byte[]> clear) {
            return throttle.turn(source, executor)
                    .thenApplyAsync(turn -> check(clear.get()), workers)
                    .whenCompleteAsync((right, failure) -> {}, executor);
        }

        private boolean check(byte[] clear) {
            boolean right = verdict(password.matches(clear));
            if (right) {
                learned.put(password, AuthPlugin.CACHING_SHA2_PASSWORD.verifier(clear));
            }
            return right;
        }

        private boolean verdict(boolean matches) {
            // An edit may have come since the claim was made.
            UserRule current = rules.get().account(name);
            boolean known =
                    user != null && current != null && current.password().equals(password);
            boolean local = current != null && current.mayConnectFrom(from);
            if (matches && known && local) {
                return true;
            }
            int failures = throttle.failed(source);
            if (failures == Throttle.FREE_FAILURES) {
                // An unknown name may be a password that was typed in its place.
                LOG.warn(
                        "Slowing down the logins of {} from {}, of which {} have failed",
                        known ? "user '" + name + "'" : "an unknown user",
                        from.getHostAddress(),
                        failures);
            }
            if (matches && known && failures <= Throttle.FREE_FAILURES) {
                LOG.warn("Refused user '{}' from {}, which is not among its hosts", name, from.getHostAddress());
            }
            return false;
        }
    }
}
