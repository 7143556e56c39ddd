package io.shardline.protocol;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The password methods that the proxy speaks, to clients and to servers. */
public enum AuthPlugin {
    NATIVE_PASSWORD("mysql_native_password", "SHA-1"),
    CACHING_SHA2_PASSWORD("caching_sha2_password", "SHA-256");

    /** Starts a packet that asks the client to use another method. */
    public static final int SWITCH_HEADER = 0xFE;
    /** Starts a packet that carries a method's own data. */
    public static final int MORE_DATA_HEADER = 0x01;

    public static final int REQUEST_PUBLIC_KEY = 2;
    public static final int FAST_AUTHENTICATION_DONE = 3;
    public static final int FULL_AUTHENTICATION_NEEDED = 4;

    private final String pluginName;
    private final String algorithm;

    AuthPlugin(String pluginName, String algorithm) {
        this.pluginName = pluginName;
        this.algorithm = algorithm;
    }

    public static @Nullable AuthPlugin named(String name) {
        for (AuthPlugin plugin : values()) {
            if (plugin.pluginName.equals(name)) {
                return plugin;
            }
        }
        return null;
    }

    public String pluginName() {
        return pluginName;
    }

    /** What a client that knows the password answers to a nonce. */
    public byte[] scramble(String password, byte[] nonce) {
        byte[] clear = password.getBytes(StandardCharsets.UTF_8);
        return clear.length == 0 ? clear : xor(digest().digest(clear), mask(verifier(clear), nonce));
    }

    /** What a server needs in order to check scrambles: the password hashed twice, or nothing for no password. */
    public byte[] verifier(byte[] password) {
        MessageDigest digest = digest();
        return password.length == 0 ? password : digest.digest(digest.digest(password));
    }

    /** Compares in a time that does not depend on where the scramble is wrong. */
    public boolean verifies(byte[] scramble, byte[] nonce, byte[] verifier) {
        byte[] twice = scramble.length == 0 ? scramble : digest().digest(xor(scramble.clone(), mask(verifier, nonce)));
        return MessageDigest.isEqual(twice, verifier);
    }

    private byte[] mask(byte[] verifier, byte[] nonce) {
        MessageDigest digest = digest();
        digest.update(this == NATIVE_PASSWORD ? nonce : verifier);
        return digest.digest(this == NATIVE_PASSWORD ? verifier : nonce);
    }

    private MessageDigest digest() {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The password as caching_sha2_password's full authentication sends it inside TLS. */
    public static byte[] clearPassword(String password) {
        return (password + '\0').getBytes(StandardCharsets.UTF_8);
    }

    /** The reverse of {@link #clearPassword}. */
    public static byte[] readClearPassword(byte[] sent) {
        return sent.length > 0 && sent[sent.length - 1] == 0 ? Arrays.copyOf(sent, sent.length - 1) : sent;
    }

    static byte[] xor(byte[] target, byte[] repeated) {
        for (int i = 0; i < target.length; i++) {
            target[i] ^= repeated[i % repeated.length];
        }
        return target;
    }
}
