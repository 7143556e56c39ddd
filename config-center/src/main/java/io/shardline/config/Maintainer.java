package io.shardline.config;

import java.time.Duration;
import java.util.List;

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
