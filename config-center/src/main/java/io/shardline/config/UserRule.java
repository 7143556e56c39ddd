package io.shardline.config;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A client account of the proxy.
 *
 * @param databases the logical databases that the user may use: all of them where the document lists none
 * @param queryTimeout how long one statement may run; zero for no limit
 * @param hosts where the user may connect from; empty for anywhere
 */
public record UserRule(
        String name,
        Password password,
        Access access,
        Set<String> databases,
        @Nullable ReadMode reads,
        Duration queryTimeout,
        List<Network> hosts,
        boolean requiresTls,
        UserLimits limits,
        Masks masks) {
    public UserRule {
        databases = Set.copyOf(databases);
        hosts = List.copyOf(hosts);
    }

    /** A user without masks. */
    public UserRule(
            String name,
            Password password,
            Access access,
            Set<String> databases,
            @Nullable ReadMode reads,
            Duration queryTimeout,
            List<Network> hosts,
            boolean requiresTls,
            UserLimits limits) {
        this(name, password, access, databases, reads, queryTimeout, hosts, requiresTls, limits, Masks.NONE);
    }

    public boolean mayUse(String database) {
        return databases.contains(database);
    }

    public boolean mayConnectFrom(InetAddress address) {
        return hosts.isEmpty() || hosts.stream().anyMatch(network -> network.contains(address));
    }
}
