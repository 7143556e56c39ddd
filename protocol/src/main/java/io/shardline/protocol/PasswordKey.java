package io.shardline.protocol;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;

/** The RSA key under which caching_sha2_password sends a password outside TLS. */
public final class PasswordKey {
    private static final String CIPHER = "RSA/ECB/OAEPWithSHA-1AndMGF1Padding";
    /** Connector/J uses it with a server whose version is below 8.0.5, as that of MariaDB seems to be. */
    private static final String OLD_CIPHER = "RSA/ECB/PKCS1Padding";

    private static final int BITS = 2048;
    private static final int PEM_LINE = 64;

    private final KeyPair pair;

    /** Makes a new key, which takes a moment. */
    public PasswordKey() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(BITS);
            this.pair = generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static byte[] encrypt(String password, byte[] nonce, String publicPem) throws GeneralSecurityException {
        byte[] key = Base64.getMimeDecoder().decode(publicPem.replaceAll("-----[A-Z ]+-----", ""));
        Cipher cipher = Cipher.getInstance(CIPHER);
        cipher.init(Cipher.ENCRYPT_MODE, KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(key)));
        return cipher.doFinal(AuthPlugin.xor(AuthPlugin.clearPassword(password), nonce));
    }

    /** What does not decrypt gives the nonce, which is nobody's password: a reply of its own would help to break the key. */
    public byte[] decrypt(byte[] sent, byte[] nonce) {
        return decrypt(CIPHER, sent)
                .or(() -> decrypt(OLD_CIPHER, sent))
                .map(masked -> AuthPlugin.xor(masked, nonce))
                .orElse(nonce);
    }

    private Optional<byte[]> decrypt(String transformation, byte[] sent) {
        try {
            Cipher cipher = Cipher.getInstance(transformation);
            cipher.init(Cipher.DECRYPT_MODE, pair.getPrivate());
            return Optional.of(cipher.doFinal(sent));
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    public String publicPem() {
        return "-----BEGIN PUBLIC KEY-----\n"
                + Base64.getMimeEncoder(PEM_LINE, new byte[] {'\n'})
                        .encodeToString(pair.getPublic().getEncoded())
                + "\n-----END PUBLIC KEY-----\n";
    }
}
