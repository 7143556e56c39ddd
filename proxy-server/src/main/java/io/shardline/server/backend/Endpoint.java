package io.shardline.server.backend;

import io.shardline.config.Address;
import io.shardline.config.BackendTls;
import io.shardline.config.Secret;
import io.shardline.config.ServerRule;
import io.shardline.server.metrics.Role;

/** All that a connection is made from. A rules edit that changes any of it starts a new pool. */
public record Endpoint(String server, Role role, Address address, String user, Secret password, BackendTls tls) {
    static Endpoint of(ServerRule rule, Role role, Address address) {
        return new Endpoint(rule.name(), role, address, rule.user(), rule.password(), rule.tls());
    }

    @Override
    public String toString() {
        return (role == Role.PRIMARY ? "server " : "a replica of server ") + server + " at " + address;
    }
}
