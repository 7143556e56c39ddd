package io.shardline.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code host}, {@code host:port} and {@code [ipv6]:port}. */
final class Addresses {
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|(\\w[\\w.-]*))(?::(\\d{1,5}))?");
    private static final int MAX_PORT = 65_535;

    private Addresses() {}

    static Address read(YamlValue value, int defaultPort) {
        // The text is not quoted back, since people paste URLs that hold a password.
        Matcher parts = ADDRESS.matcher(value.text().strip());
        if (!parts.matches()) {
            throw value.error("not an address; write it as \"host:port\" or \"[::1]:port\"");
        }
        int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
        if (port < 1 || port > MAX_PORT) {
            throw value.error("the port must be from 1 to " + MAX_PORT);
        }
        return new Address(Names.folded(parts.group(parts.group(1) == null ? 2 : 1)), port);
    }
}
