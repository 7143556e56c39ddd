package io.shardline.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How connections to a server are secured.
 *
 * @param ca a PEM file of trusted certificates; the JVM's own when absent
 * @param serverPublicKey a PEM file that pins the RSA key of {@code caching_sha2_password}
 */
public record BackendTls(
        Mode mode, @Nullable Path ca, @Nullable Path serverPublicKey) {
    public static final BackendTls DISABLED = new BackendTls(Mode.DISABLED, null, null);

    /** As the {@code --ssl-mode} of MySQL's client. */
    public enum Mode {
        DISABLED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY
    }
}
