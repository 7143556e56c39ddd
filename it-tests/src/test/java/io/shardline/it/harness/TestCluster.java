package io.shardline.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Closer;
import io.shardline.cli.Maintainers;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Account;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.EtcdServer;
import io.shardline.local.Ports;
import io.shardline.local.RedisServer;
import io.shardline.local.Scratch;
import io.shardline.local.Shop;
import io.shardline.migration.derived.Maintenance;
import io.shardline.server.Proxy;
import io.shardline.server.ProxyOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Empty servers for one test or one class, and proxies in front of them.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final TestCluster cluster = new TestCluster();
 * </pre>
 *
 * In a static field it lasts for the class, in an instance field for one test. At its end it closes its proxies,
 * restarts what was killed, empties the servers ({@code _shardline} too), and fails if a Netty buffer leaked.
 */
public final class TestCluster implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    public static final Account APP = new Account("app", "app-secret");
    public static final Account OPS = new Account("ops", "ops-secret");

    private static final int EVENT_LOOPS = 2;
    private static final Duration DRAIN_LIMIT = Duration.ofSeconds(30);
    private static final AtomicInteger NAMES = new AtomicInteger();

    private final Set<DatabaseServer> used = new LinkedHashSet<>();
    private Closer cleanUp = Closer.create();
    private boolean replicating;
    private @Nullable RedisServer redis;
    private @Nullable String ownerId;

    public DatabaseServer db0() {
        return use(SharedServers.get().db0);
    }

    public DatabaseServer db1() {
        return use(SharedServers.get().db1);
    }

    /** A read-only replica of db0. It replicates from the first call on, so other tests do not pay for it. */
    public DatabaseServer replica() {
        DatabaseServer replica = use(SharedServers.get().replica);
        if (!replicating) {
            replica.replicate(db0());
            replicating = true;
        }
        return replica;
    }

    /** A server that no proxy uses, for comparing answers. */
    public DatabaseServer reference() {
        return use(SharedServers.get().reference);
    }

    /** One more server, of this cluster's own, with extra options such as {@code --skip-ssl}. */
    public DatabaseServer extraServer(String... options) {
        DatabaseServer server = SharedServers.get().startDatabase(options);
        cleanUp.register(server::close);
        return server;
    }

    public EtcdServer etcd() {
        EtcdServer etcd = SharedServers.get().etcd.get();
        etcd.start();
        return etcd;
    }

    /** An empty Redis of this cluster's own, started by the first call. */
    public RedisServer redis() {
        if (redis == null) {
            redis = SharedServers.get().startRedis();
            cleanUp.register(redis::close);
        }
        return redis;
    }

    public TestCertificates certificates() {
        return SharedServers.get().certificates;
    }

    /** A temporary directory, which all tests share. */
    public Scratch scratch() {
        return SharedServers.get().scratch;
    }

    /** Sets a global variable, to a value written in SQL, until this cluster ends. */
    public void setGlobal(DatabaseServer server, String name, String value) {
        String old = server.column("SELECT @@global." + name).get(0);
        server.execute("SET GLOBAL " + name + " = " + value);
        cleanUp.register(() -> {
            server.start();
            server.execute("SET GLOBAL " + name + " = " + (old.matches("[\\d.]+") ? old : "'" + old + "'"));
        });
    }

    /** What proxies find in their environment, and so what rules can name as <code>${NAME}</code>. */
    public Map<String, String> environment() {
        return Map.of(
                "DB0_PORT", Integer.toString(db0().port()),
                "DB1_PORT", Integer.toString(db1().port()),
                "REPLICA_PORT",
                        Integer.toString(SharedServers.get().replica.get().port()),
                "DB_PASSWORD", DatabaseServer.PROXY.password(),
                "APP_PASSWORD", APP.password(),
                "OPS_PASSWORD", OPS.password(),
                "TLS_CA", certificates().ca().toString(),
                "TLS_OTHER_CA", certificates().otherCa().toString(),
                "TLS_CERTIFICATE", certificates().certificate().toString(),
                "TLS_KEY", certificates().key().toString());
    }

    public RulesLocation.File rulesInFile(String rules) {
        return publish(new RulesLocation.File(scratch().resolve("rules-" + NAMES.incrementAndGet() + ".yaml")), rules);
    }

    public RulesLocation.Etcd rulesInEtcd(String rules) {
        return publish(new RulesLocation.Etcd(etcd(), "/test-" + NAMES.incrementAndGet()), rules);
    }

    /** A proxy in this JVM, with the rules in a file. */
    public TestProxy proxy(String rules) {
        return proxy(rulesInFile(rules));
    }

    public TestProxy proxy(RulesLocation rules) {
        InetSocketAddress anyPort = Ports.loopback(0);
        Proxy proxy = Proxy.start(rules.open(), new ProxyOptions(anyPort, anyPort, EVENT_LOOPS, environment()));
        Maintenance maintenance = Maintainers.startBeside(proxy);
        return own(new TestProxy(
                proxy.address().getPort(),
                proxy.httpAddress().getPort(),
                rules,
                () -> {
                    maintenance.close();
                    proxy.drain(DRAIN_LIMIT);
                },
                () -> {
                    maintenance.close();
                    proxy.close();
                }));
    }

    /** The built package as a child process, with JVM flags such as {@code -Xmx256m}. Closing it is kill -9. */
    public TestProxy packagedProxy(RulesLocation rules, String... jvmFlags) {
        List<String> arguments = new ArrayList<>(List.of("serve"));
        arguments.addAll(rules.arguments());
        Map<String, String> environment = new HashMap<>(environment());
        environment.put("JAVA_OPTS", String.join(" ", jvmFlags));
        int httpPort = Ports.free();
        ChildProcess process = PackagedShardline.start(arguments, environment, httpPort, scratch());
        AtomicBoolean terminated = new AtomicBoolean();
        Runnable terminate = () -> {
            terminated.set(true);
            process.terminate();
        };
        return own(new TestProxy(process.port(), httpPort, rules, terminate, () -> {
            assertThat(process.running() || terminated.get())
                    .withFailMessage("the proxy ended by itself:%n%s", process.recentOutput())
                    .isTrue();
            process.kill();
        }));
    }

    /** A proxy with the shop's rules, through which the shop's tables and rows have been loaded. */
    public TestProxy shop() throws SQLException {
        TestProxy proxy = proxy(Shop.rules());
        try (Connection connection = proxy.connect()) {
            Shop.load(connection);
        }
        return proxy;
    }

    /** The reference server, with the same tables and rows in its schema {@code shop}. */
    public DatabaseServer referenceShop() throws SQLException {
        try (Connection connection = reference().connect()) {
            Sql.execute(connection, "CREATE SCHEMA " + Shop.DATABASE, "USE " + Shop.DATABASE);
            Shop.load(connection);
        }
        return reference();
    }

    private <T extends RulesLocation> T publish(T location, String rules) {
        if (rules.contains("${REPLICA_PORT}")) {
            replica();
        }
        location.write(rules);
        return location;
    }

    private TestProxy own(TestProxy proxy) {
        cleanUp.register(proxy::close);
        return proxy;
    }

    private DatabaseServer use(Supplier<DatabaseServer> shared) {
        used.add(shared.get());
        return shared.get();
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        if (ownerId == null) {
            ownerId = context.getUniqueId();
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        beforeAll(context);
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException, SQLException {
        afterAll(context);
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException, SQLException {
        if (context.getUniqueId().equals(ownerId)) {
            ownerId = null;
            close();
        }
    }

    /** Ends the cluster, for a test that cannot register it as an extension. */
    public void close() throws IOException, SQLException {
        try {
            cleanUp.close();
        } finally {
            resetServers();
        }
        assertThat(LeakRecorder.drain()).as("leaked buffers").isEmpty();
    }

    private void resetServers() throws SQLException {
        if (replicating) {
            // First, or it would try to follow the reset of db0.
            ServerReset.reset(replica());
            used.remove(replica());
        }
        for (DatabaseServer server : used) {
            ServerReset.reset(server);
        }
        used.clear();
        replicating = false;
        redis = null;
        cleanUp = Closer.create();
    }
}
