package io.shardline.protocol;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import javax.crypto.Cipher;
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
        if (password.isEmpty()) {
            return new byte[0];
        }
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        byte[] once = digest.digest(password.getBytes(StandardCharsets.UTF_8));
        byte[] twice = digest.digest(once);
        digest.update(this == NATIVE_PASSWORD ? nonce : twice);
        return xor(once, digest.digest(this == NATIVE_PASSWORD ? twice : nonce));
    }

    /** The password as caching_sha2_password's full authentication sends it inside TLS. */
    public static byte[] clearPassword(String password) {
        return (password + '\0').getBytes(StandardCharsets.UTF_8);
    }

    /** The password as caching_sha2_password's full authentication sends it without TLS. */
    public static byte[] encryptPassword(String password, byte[] nonce, String publicKeyPem)
            throws GeneralSecurityException {
        byte[] key = Base64.getMimeDecoder().decode(publicKeyPem.replaceAll("-----[A-Z ]+-----", ""));
        Cipher cipher = Cipher.getInstance("RSA/ECB/OAEPWithSHA-1AndMGF1Padding");
        cipher.init(Cipher.ENCRYPT_MODE, KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(key)));
        return cipher.doFinal(xor(clearPassword(password), nonce));
    }

    private static byte[] xor(byte[] target, byte[] repeated) {
        for (int i = 0; i < target.length; i++) {
            target[i] ^= repeated[i % repeated.length];
        }
        return target;
    }
}
