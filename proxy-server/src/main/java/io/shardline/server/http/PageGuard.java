package io.shardline.server.http;

import com.google.common.io.BaseEncoding;
import com.sun.net.httpserver.Headers;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides who sees the status page: an admin who logs in, or anyone who can only be on this machine. */
final class PageGuard {
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d{1,5})?");
    private static final String BASIC = "Basic ";

    private final InetAddress listening;
    private final AdminLogin login;

    PageGuard(InetAddress listening, AdminLogin login) {
        this.listening = listening;
        this.login = login;
    }

    /** Throws {@link io.shardline.protocol.SqlException} if the client has failed too often. */
    boolean admits(Headers request, InetAddress client) {
        return isLocal(request) || logsIn(request.getFirst("Authorization"), client);
    }

    /**
     * A web site can point its own name at 127.0.0.1 and have a visitor's browser read the page, but that browser still
     * sends the site's name. A reverse proxy on this machine brings outsiders too.
     */
    private boolean isLocal(Headers request) {
        String host = request.getFirst("Host");
        return listening.isLoopbackAddress()
                && host != null
                && LOOPBACK_HOST.matcher(host).matches()
                && !request.containsKey("Forwarded")
                && !request.containsKey("X-Forwarded-For");
    }

    private boolean logsIn(@Nullable String authorization, InetAddress client) {
        if (authorization == null || !authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            return false;
        }
        String encoded = authorization.substring(BASIC.length()).strip();
        if (!BaseEncoding.base64().canDecode(encoded)) {
            return false;
        }
        String[] given = new String(BaseEncoding.base64().decode(encoded), StandardCharsets.UTF_8).split(":", 2);
        return given.length == 2 && login.admits(given[0], given[1], client);
    }
}
