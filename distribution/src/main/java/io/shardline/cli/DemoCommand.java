package io.shardline.cli;

import io.shardline.config.EtcdRulesStore;
import io.shardline.config.FileRulesStore;
import io.shardline.config.RulesStore;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.EtcdServer;
import io.shardline.local.Host;
import io.shardline.local.LocalClusterException;
import io.shardline.local.LocalHost;
import io.shardline.local.Scratch;
import io.shardline.local.Wait;
import io.shardline.server.Proxy;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Runs a sample database on two throwaway primaries and a replica, behind a proxy, until Ctrl-C.")
final class DemoCommand implements Callable<Integer> {
    private static final Duration LONGEST_BUILD = Duration.ofMinutes(5);

    @Option(
            names = "--example",
            paramLabel = "NAME",
            converter = Example.Named.class,
            description = "One of ${COMPLETION-CANDIDATES}; the default is ${DEFAULT-VALUE}.")
    private Example example = Example.SHOP;

    @Option(names = "--etcd", description = "Keep the rules in an etcd of the demo's own, instead of a file.")
    private boolean useEtcd;

    @Mixin
    private Endpoints endpoints = new Endpoints();

    /** Where the rules are, and how the user edits them there. */
    private record Published(RulesStore store, String howToEdit) {}

    @Override
    public Integer call() throws InterruptedException {
        Account app = endpoints.areLoopback() ? new Account("app", "demo") : Account.withRandomPassword("app");
        Lifetime lifetime = new Lifetime();
        System.out.println("Starting two primaries and a replica ...");
        Host host = lifetime.own(new LocalHost());
        DatabaseServer db0 = host.startDatabase(List.of());
        DatabaseServer db1 = host.startDatabase(List.of());
        DatabaseServer replica = host.startDatabase(List.of(DatabaseServer.READ_ONLY));
        replica.replicate(db0);

        // Spelled out, so that the document works in the user's own shell, with `shardline rules check`.
        String rules = example.rules()
                .replace("${DB0_PORT}", Integer.toString(db0.port()))
                .replace("${DB1_PORT}", Integer.toString(db1.port()))
                .replace("${REPLICA_PORT}", Integer.toString(replica.port()))
                .replace("${DB_PASSWORD}", DatabaseServer.PROXY.password())
                .replace("${APP_PASSWORD}", app.password())
                .replace("${OPS_PASSWORD}", app.password())
                .replace("${BI_PASSWORD}", app.password());
        Path file = lifetime.own(new Scratch()).write("rules.yaml", rules);
        Published published = useEtcd ? inEtcd(host.startEtcd(), rules, file) : inFile(file);
        Proxy proxy = lifetime.own(Proxy.start(published.store(), endpoints.proxyOptions()));

        System.out.println("Loading the sample data through the proxy ...");
        load(proxy.address(), app);
        // The first quality checks may read the replica, and later ones compare with their counts.
        replica.awaitCaughtUp(db0);
        lifetime.own(Maintainers.startBeside(proxy));
        awaitDerivedTables(proxy);
        String servers =
                "db0 on port %d with a replica on %d, db1 on %d".formatted(db0.port(), replica.port(), db1.port());
        printInstructions(proxy, app, published, servers);
        lifetime.await();
        return ExitCode.OK;
    }

    private static void awaitDerivedTables(Proxy proxy) {
        int count = proxy.topology().derivedTables().size();
        if (count > 0) {
            System.out.println("Building " + count + " derived tables ...");
            Wait.until(
                    "the derived tables are complete",
                    LONGEST_BUILD,
                    () -> proxy.topology().derivedTables().stream().allMatch(table -> table.serving() != null));
        }
    }

    private void printInstructions(Proxy proxy, Account app, Published rules, String servers) {
        System.out.printf(
                """

            The demo is ready: Shardline is serving the %s from 4 shards. In another terminal:

              mariadb -h %s -P %d -u %s -p%s %s

            %s
            Rules:    %s
            Status:   http://%s/ and /metrics; or log in as ops, with the same password, and run SHOW HELP
            Servers:  %s; the rules hold their login
            %s
            Ctrl-C stops everything and deletes the data.
            """,
                example,
                proxy.address().getHostString(),
                proxy.address().getPort(),
                app.user(),
                app.password(),
                example.database(),
                example.statements().indent(2),
                rules.howToEdit(),
                Endpoints.text(proxy.httpAddress()),
                servers,
                example.notes());
    }

    private static Published inFile(Path file) {
        return new Published(new FileRulesStore(file), file + " (edits apply when you save)");
    }

    private static Published inEtcd(EtcdServer etcd, String rules, Path copy) {
        etcd.put(EtcdRulesStore.DEFAULT_PREFIX + "/rules", rules);
        return new Published(
                new EtcdRulesStore(List.of(etcd.uri()), EtcdRulesStore.DEFAULT_PREFIX),
                "in etcd; edit the copy, then: shardline rules apply " + copy + " --etcd " + etcd.uri());
    }

    private void load(InetSocketAddress proxy, Account app) {
        try (Connection connection = DatabaseServer.connect(Endpoints.text(proxy), app, example.database())) {
            example.load(connection);
        } catch (SQLException e) {
            throw new LocalClusterException("cannot load the sample data", e);
        }
    }
}
