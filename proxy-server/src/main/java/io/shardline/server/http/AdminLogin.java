package io.shardline.server.http;

import java.net.InetAddress;

/** The check of a login to the status page. */
public interface AdminLogin {
    /** Whether this is an admin with their password. Throws {@link io.shardline.protocol.SqlException} while throttled. */
    boolean admits(String user, String password, InetAddress client);
}
