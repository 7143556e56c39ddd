package io.shardline.config;

/** Where a server listens. An IPv6 host is held without brackets. */
public record Address(String host, int port) {
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
