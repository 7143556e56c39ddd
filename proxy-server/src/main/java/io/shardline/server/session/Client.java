package io.shardline.server.session;

import io.netty.channel.EventLoop;
import io.shardline.config.Rules;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.HandshakeResponse;
import java.net.InetAddress;

/**
 * Who is connected: a login that has been checked, and the connection that it came on.
 *
 * @param secure whether that connection has TLS
 */
public record Client(long connectionId, InetAddress address, boolean secure, HandshakeResponse login, EventLoop loop) {
    public String host() {
        return address.getHostAddress();
    }

    /**
     * Its user under these rules.
     *
     * @throws io.shardline.protocol.SqlException if they do not admit this connection
     */
    public UserRule userIn(Rules rules) {
        UserRule user = rules.account(login.user());
        if (user == null || !user.mayConnectFrom(address)) {
            throw ErrorCode.ACCESS_DENIED.exception(login.user(), host(), "YES");
        }
        if (user.requiresTls() && !secure) {
            throw ErrorCode.TLS_REQUIRED.exception(login.user());
        }
        return user;
    }
}
