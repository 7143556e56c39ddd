package io.shardline.cli;

import io.shardline.migration.derived.Home;
import io.shardline.migration.derived.Maintenance;
import io.shardline.server.Proxy;

/** Joins a proxy and the maintenance of derived tables, which know nothing of each other. */
public final class Maintainers {
    private Maintainers() {}

    /** To be closed before the proxy drains. */
    public static Maintenance startBeside(Proxy proxy) {
        return Maintenance.start(new Home(proxy.address(), proxy::topology, proxy::dialect));
    }
}
