package io.shardline.local;

import java.util.List;

/** A place to run servers. Closing it ends them all and deletes their data. */
public interface Host extends AutoCloseable {
    /** Starts an empty server and returns once it accepts logins. The options follow, and so override, the usual. */
    DatabaseServer startDatabase(List<String> options);

    /** Starts an empty one-member etcd and returns once it answers. */
    EtcdServer startEtcd();

    /** Starts an empty Redis and returns once it answers. */
    RedisServer startRedis();

    @Override
    void close();
}
