package io.shardline.local;

import java.util.UUID;

/** A login. */
public record Account(String user, String password) {
    /** Other users of this machine can reach a loopback port, so even a throwaway server gets an unguessable one. */
    public static Account withRandomPassword(String user) {
        return new Account(user, UUID.randomUUID().toString().replace("-", ""));
    }

    @Override
    public String toString() {
        return user;
    }
}
