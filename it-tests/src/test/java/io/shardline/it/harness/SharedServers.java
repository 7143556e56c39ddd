package io.shardline.it.harness;

import com.google.common.base.Suppliers;
import io.shardline.local.DatabaseServer;
import io.shardline.local.EtcdServer;
import io.shardline.local.Host;
import io.shardline.local.LocalHost;
import io.shardline.local.RedisServer;
import io.shardline.local.Scratch;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The servers that all tests of this JVM share. Each starts on first use, and ends with the JVM. */
final class SharedServers {
    private static final Supplier<SharedServers> INSTANCE = Suppliers.memoize(SharedServers::new);

    final Scratch scratch = new Scratch();
    final TestCertificates certificates = TestCertificates.create(scratch);
    private final Host host = chosenHost();
    final Supplier<DatabaseServer> db0 = Suppliers.memoize(this::startDatabase);
    final Supplier<DatabaseServer> db1 = Suppliers.memoize(this::startDatabase);
    final Supplier<DatabaseServer> replica = Suppliers.memoize(() -> startDatabase(DatabaseServer.READ_ONLY));
    final Supplier<DatabaseServer> reference = Suppliers.memoize(this::startDatabase);
    final Supplier<EtcdServer> etcd = Suppliers.memoize(host::startEtcd);

    private SharedServers() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            host.close();
            scratch.close();
        }));
    }

    static SharedServers get() {
        return INSTANCE.get();
    }

    DatabaseServer startDatabase(String... options) {
        return host.startDatabase(Stream.concat(certificates.serverOptions().stream(), Stream.of(options))
                .toList());
    }

    RedisServer startRedis() {
        return host.startRedis();
    }

    private Host chosenHost() {
        String backend = System.getenv().getOrDefault("SHARDLINE_TEST_BACKEND", "");
        return switch (backend) {
            case "", "local" -> new LocalHost();
            case "docker" -> new ContainerHost(certificates);
            default -> throw new IllegalStateException("SHARDLINE_TEST_BACKEND is local or docker, not " + backend);
        };
    }
}
