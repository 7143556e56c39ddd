package io.shardline.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the rules know of a user's password: the password itself, or one of the hashes that servers keep. */
public sealed interface Password {
    /** Compares in a time that does not depend on where the two differ. */
    boolean matches(byte[] clear);

    /**
     * A text in the form of a hash is that hash.
     *
     * @throws IllegalArgumentException if it looks like a damaged hash, or like one of another method
     */
    static Password of(String text) {
        if (text.matches("\\*\\p{XDigit}{40}")) {
            return new NativeHash(new Secret(text.toUpperCase(Locale.ROOT)));
        }
        // A server's salt has unprintable bytes, so it shows the whole hash in hexadecimal.
        String spelled = text.matches("(0[xX])?244124(\\p{XDigit}{2})+")
                ? new String(HexFormat.of().parseHex(text.replaceFirst("^0[xX]", "")), ISO_8859_1)
                : text;
        Matcher salted = SaltedHash.FORM.matcher(spelled);
        if (salted.matches()) {
            return new SaltedHash(Integer.parseInt(salted.group(1), 16), salted.group(2), new Secret(salted.group(3)));
        }
        if (spelled.matches("(?s)\\*\\p{XDigit}{30,}\\s*|(\\$A\\$\\p{XDigit}{3}|\\$(2[aby]|5|6|argon2id?))\\$.{40,}")) {
            throw new IllegalArgumentException("it looks like a hash, but is no whole hash of mysql_native_password or"
                    + " caching_sha2_password; copy it again, or make one with 'shardline hash-password'");
        }
        return new Plain(new Secret(text));
    }

    record Plain(Secret text) implements Password {
        @Override
        public boolean matches(byte[] clear) {
            return MessageDigest.isEqual(
                    Digests.sha256().digest(clear),
                    Digests.sha256().digest(text.value().getBytes(UTF_8)));
        }
    }

    /** That of mysql_native_password: a star, and the password's SHA-1 taken twice. */
    record NativeHash(Secret text) implements Password {
        public static NativeHash of(byte[] clear) {
            MessageDigest sha1 = Digests.sha1();
            return new NativeHash(
                    new Secret("*" + HexFormat.of().withUpperCase().formatHex(sha1.digest(sha1.digest(clear)))));
        }

        public byte[] digest() {
            return HexFormat.of().parseHex(text.value().substring(1));
        }

        @Override
        public boolean matches(byte[] clear) {
            return MessageDigest.isEqual(of(clear).digest(), digest());
        }
    }

    /** That of caching_sha2_password, which can be checked only against the password itself. */
    record SaltedHash(int thousandsOfRounds, String salt, Secret digest) implements Password {
        /** As on a server: the work grows with the square of the length. */
        public static final int MAX_PASSWORD_BYTES = 256;

        private static final Pattern FORM =
                Pattern.compile("\\$A\\$(\\p{XDigit}{3})\\$([\\x00-\\xFF]{20})([./0-9A-Za-z]{43})");
        private static final int USUAL_THOUSANDS = 5;
        private static final int SALT_LENGTH = 20;

        /** With a new salt. */
        public static SaltedHash of(byte[] clear) {
            String salt = Digests.newSalt(SALT_LENGTH);
            return new SaltedHash(USUAL_THOUSANDS, salt, new Secret(crypt(clear, salt, USUAL_THOUSANDS)));
        }

        private static String crypt(byte[] clear, String salt, int thousands) {
            return Digests.sha256Crypt(clear, salt.getBytes(ISO_8859_1), 1000 * thousands);
        }

        public Secret text() {
            return new Secret(String.format(Locale.ROOT, "$A$%03X$%s%s", thousandsOfRounds, salt, digest.value()));
        }

        @Override
        public boolean matches(byte[] clear) {
            return clear.length <= MAX_PASSWORD_BYTES
                    && MessageDigest.isEqual(
                            crypt(clear, salt, thousandsOfRounds).getBytes(ISO_8859_1),
                            digest.value().getBytes(ISO_8859_1));
        }
    }
}
