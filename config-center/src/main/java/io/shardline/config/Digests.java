package io.shardline.config;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/** The hash functions behind {@link Password}. */
final class Digests {
    private static final String ALPHABET = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

    /** The digest's bytes as the scheme prints them, three at a time, the lowest first. */
    private static final int[] PRINTED_ORDER = {
        20, 10, 0, 11, 1, 21, 2, 22, 12, 23, 13, 3, 14, 4, 24, 5, 25, 15, 26, 16, 6, 17, 7, 27, 8, 28, 18, 29, 19, 9,
        30, 31
    };

    private static final SecureRandom RANDOM = new SecureRandom();

    private Digests() {}

    static MessageDigest sha1() {
        return named("SHA-1");
    }

    static MessageDigest sha256() {
        return named("SHA-256");
    }

    private static MessageDigest named(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static String newSalt(int length) {
        StringBuilder salt = new StringBuilder();
        RANDOM.ints(length, 0, ALPHABET.length()).forEach(index -> salt.append(ALPHABET.charAt(index)));
        return salt.toString();
    }

    /** Unix's SHA-256 crypt. Libraries cut its salt at 16 bytes, where MySQL uses 20. */
    static String sha256Crypt(byte[] password, byte[] salt, int rounds) {
        MessageDigest sha = sha256();
        sha.update(password);
        sha.update(salt);
        byte[] alternate = sha.digest(password);
        sha.update(password);
        sha.update(salt);
        sha.update(cycled(alternate, password.length));
        for (int bits = password.length; bits > 0; bits >>= 1) {
            sha.update((bits & 1) != 0 ? alternate : password);
        }
        byte[] digest = sha.digest();
        byte[] passwordRun = cycled(ofRepeated(password, password.length), password.length);
        byte[] saltRun = cycled(ofRepeated(salt, 16 + (digest[0] & 0xFF)), salt.length);
        for (int round = 0; round < rounds; round++) {
            boolean odd = round % 2 != 0;
            sha.update(odd ? passwordRun : digest);
            sha.update(saltRun, 0, round % 3 != 0 ? saltRun.length : 0);
            sha.update(passwordRun, 0, round % 7 != 0 ? passwordRun.length : 0);
            digest = sha.digest(odd ? digest : passwordRun);
        }
        return printed(digest);
    }

    private static byte[] ofRepeated(byte[] bytes, int times) {
        return sha256().digest(cycled(bytes, times * bytes.length));
    }

    private static byte[] cycled(byte[] bytes, int length) {
        byte[] cycled = new byte[length];
        for (int i = 0; i < length; i++) {
            cycled[i] = bytes[i % bytes.length];
        }
        return cycled;
    }

    private static String printed(byte[] digest) {
        StringBuilder text = new StringBuilder();
        int pending = 0;
        int bits = 0;
        for (int index : PRINTED_ORDER) {
            pending |= (digest[index] & 0xFF) << bits;
            for (bits += Byte.SIZE; bits >= 6; bits -= 6) {
                text.append(ALPHABET.charAt(pending & 0x3F));
                pending >>= 6;
            }
        }
        return text.append(ALPHABET.charAt(pending)).toString();
    }
}
