package io.shardline.config;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/**
 * The account under which the maintainer of derived tables is a client of a proxy in its own process. It alone can name
 * their builds. Its password is drawn for each process, and never leaves it.
 */
public final class Maintainer {
    public static final String USER = "_shardline_maintainer";

    private static final int PASSWORD_LENGTH = 43;
    private static final Secret PASSWORD = new Secret(Digests.newSalt(PASSWORD_LENGTH));

    private Maintainer() {}

    public static Secret password() {
        return PASSWORD;
    }

    public static boolean is(UserRule user) {
        return user.name().equals(USER);
    }

    /**
     * A server's connection holds the user lock of this name and its own id while it has a transaction of a database's
     * maintainer. So a successor can tell which to end. A lock's name has at most 64 characters.
     */
    public static String markOf(String database) {
        return "sl-maintainer:" + UUID.nameUUIDFromBytes(database.getBytes(StandardCharsets.UTF_8)) + ":";
    }

    public static UserRule in(Rules rules) {
        return new UserRule(
                USER,
                new Password.Plain(PASSWORD),
                Access.READ_WRITE,
                rules.databases().keySet(),
                ReadMode.PRIMARY,
                Duration.ZERO,
                List.of(),
                false,
                UserLimits.NONE);
    }
}
