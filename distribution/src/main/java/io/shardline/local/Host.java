package io.shardline.local;

import java.util.List;

/** A place to run servers. Closing it ends them all and deletes their data. */
public interface Host extends AutoCloseable {
    /** Starts an empty server and returns once it accepts logins. The options follow, and so override, the usual. */
    DatabaseServer startDatabase(List<String> options);

    /** Starts an empty one-member etcd and returns once it answers. */
    EtcdServer startEtcd();

    @Override
    void close();
}
