package io.shardline.it.operate;

import static io.shardline.local.EtcdServer.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.etcd.jetcd.Auth;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.auth.Permission;
import io.shardline.config.EtcdAccess;
import io.shardline.config.EtcdRulesStore;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesException;
import io.shardline.config.RulesStore;
import io.shardline.config.Secret;
import io.shardline.it.harness.TestCertificates;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.ChildProcess;
import io.shardline.local.LocalClusterException;
import io.shardline.local.LocalHost;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import io.shardline.local.Shop;
import io.shardline.local.Wait;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three etcd members that demand TLS, a client certificate and a login, and whose tokens expire within seconds. */
@DisabledIfEnvironmentVariable(
        named = "SHARDLINE_TEST_BACKEND",
        matches = "docker",
        disabledReason = "it runs the installed etcd")
class EtcdClusterIT {
    private static final EtcdAccess.Login LOGIN = new EtcdAccess.Login("shardline", new Secret("etcd-secret"));
    private static final List<ChildProcess> members = new ArrayList<>();

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestCertificates pem;
    private static EtcdAccess.ClientCertificate certificate;

    @BeforeAll
    static void start() throws Exception {
        pem = cluster.certificates();
        certificate = new EtcdAccess.ClientCertificate(pem.certificate(), pem.key());
        List<String> peers = IntStream.range(0, 3)
                .mapToObj(i -> "http://127.0.0.1:" + Ports.free())
                .toList();
        for (String peer : peers) {
            members.add(member(peer, peers));
        }
        awaitQuorum(new EtcdAccess(endpoints(), pem.ca(), certificate, null));
        try (Client client = Client.builder()
                .endpoints(endpoints().get(0))
                .sslContext(tls -> tls.trustManager(pem.ca().toFile())
                        .keyManager(pem.certificate().toFile(), pem.key().toFile()))
                .build()) {
            Auth auth = client.getAuthClient();
            for (String name : List.of("root", LOGIN.user())) {
                establish(() -> auth.userAdd(bytes(name), bytes(LOGIN.password().value())));
                establish(() -> auth.roleAdd(bytes(name)));
                establish(() -> auth.userGrantRole(bytes(name), bytes(name)));
            }
            establish(() -> auth.roleGrantPermission(
                    bytes(LOGIN.user()), bytes("/own/"), bytes("/own0"), Permission.Type.READWRITE));
            establish(() -> auth.authEnable());
        }
        for (URI endpoint : endpoints()) {
            awaitQuorum(access(List.of(endpoint)));
        }
    }

    /** An election may swallow a request, or only its answer. */
    private static void establish(Supplier<CompletableFuture<?>> request) {
        Wait.until(
                "etcd takes a request",
                () -> request.get()
                        .handle((answer, failure) ->
                                failure == null || failure.toString().contains("already exists"))
                        .get(10, TimeUnit.SECONDS));
    }

    private static ChildProcess member(String peer, List<String> peers) {
        int port = Ports.free();
        String clients = "https://127.0.0.1:" + port;
        List<String> command = List.of(
                Programs.require("etcd", "etcd-server"),
                "--name=m" + peers.indexOf(peer),
                "--data-dir=" + cluster.scratch().resolve("etcd-" + port),
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                peers.stream()
                        .map(url -> "m" + peers.indexOf(url) + "=" + url)
                        .collect(Collectors.joining(",", "--initial-cluster=", "")),
                "--cert-file=" + pem.certificate(),
                "--key-file=" + pem.key(),
                "--trusted-ca-file=" + pem.ca(),
                "--client-cert-auth",
                "--bcrypt-cost=4",
                "--auth-token=jwt,sign-method=RS256,ttl=3s,pub-key=" + pem.certificate() + ",priv-key=" + pem.key());
        return new ChildProcess(
                command, LocalHost.etcdEnvironment(), cluster.scratch().resolve(port + ".log"), port);
    }

    @AfterAll
    static void stop() {
        members.forEach(ChildProcess::close);
    }

    private static List<URI> endpoints() {
        return members.stream()
                .map(member -> URI.create("https://127.0.0.1:" + member.port()))
                .toList();
    }

    private static EtcdAccess access(List<URI> endpoints) {
        return new EtcdAccess(endpoints, pem.ca(), certificate, LOGIN);
    }

    /** On a busy machine the members may be between leaders at any time. */
    private static void eventually(String what, BooleanSupplier condition) {
        Wait.until(what, Duration.ofMinutes(2), () -> {
            try {
                return condition.getAsBoolean();
            } catch (RulesException notYet) {
                throw new IOException(notYet);
            }
        });
    }

    private static void awaitQuorum(EtcdAccess access) {
        try (RulesEditor editor = RulesEditor.ofEtcd(access, "/own/none")) {
            eventually("etcd answers", () -> editor.stored().version() == 0);
        }
    }

    private static void edit(RulesEditor editor, String text) {
        eventually("the store has the edit", () -> {
            RulesDocument stored = editor.stored();
            long version =
                    stored instanceof RulesDocument.Text now && now.yaml().equals(text)
                            ? now.version()
                            : editor.write(stored, text, "test").version();
            return editor.proxies().stream().anyMatch(proxy -> proxy.version() == version);
        });
    }

    @Test
    void editsArriveAfterTokensExpireAndWhileAMemberIsFrozenOrDead() {
        try (RulesEditor editor = RulesEditor.ofEtcd(access(endpoints()), "/own/live");
                RulesStore store = new EtcdRulesStore(access(endpoints()), "/own/live")) {
            store.watch(document -> {
                if (document instanceof RulesDocument.Text text) {
                    store.accepted(text);
                }
            });
            edit(editor, "first");
            Wait.until(
                    "a token has expired",
                    () -> members.stream().anyMatch(member -> member.output().contains("is expired")));
            edit(editor, "second");

            members.get(0).freeze();
            awaitQuorum(access(endpoints().subList(1, 3)));
            edit(editor, "third");
            members.get(0).start();
            members.get(1).kill();
            awaitQuorum(access(List.of(endpoints().get(2))));
            edit(editor, "fourth");

            assertThat(editor.history())
                    .extracting(revision -> revision.text().yaml())
                    .containsExactly("fourth", "third", "second", "first");
        } finally {
            members.forEach(ChildProcess::start);
            endpoints().forEach(endpoint -> awaitQuorum(access(List.of(endpoint))));
        }
    }

    @Test
    void theCommandLineTakesCertificatesALoginAndAnEndpointThatIsDown() {
        List<String> command = new ArrayList<>(List.of("env", "SHARDLINE_ETCD_PASSWORD=etcd-secret"));
        cluster.environment().forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(PackagedShardline.command(List.of(
                "rules",
                "apply",
                cluster.rulesInFile(Shop.rules()).path().toString(),
                "--etcd=127.0.0.1:" + Ports.free() + "," + endpoints().get(2),
                "--prefix=/own/shop",
                "--etcd-ca=" + pem.ca(),
                "--etcd-cert=" + pem.certificate(),
                "--etcd-key=" + pem.key(),
                "--etcd-user=" + LOGIN.user())));

        eventually("the rules are applied", () -> {
            try {
                assertThat(Programs.run(command))
                        .contains("of etcd key /own/shop/rules.")
                        .doesNotContain("-secret");
                return true;
            } catch (LocalClusterException failed) {
                assertThat(failed).hasMessageContaining("cannot reach etcd").hasMessageNotContaining("-secret");
                return false;
            }
        });
    }

    @Test
    void eachMistakeIsNamed() {
        List<URI> one = endpoints().subList(2, 3);
        int port = members.get(2).port();
        EtcdAccess.Login wrong = new EtcdAccess.Login(LOGIN.user(), new Secret("wrong-secret"));

        assertRefused(new EtcdAccess(one, pem.otherCa(), certificate, LOGIN), "--etcd-ca");
        assertRefused(new EtcdAccess(one, null, certificate, LOGIN), "--etcd-ca");
        assertRefused(access(List.of(URI.create("https://localhost:" + port))), "localhost");
        assertRefused(new EtcdAccess(one, pem.ca(), null, LOGIN), "--etcd-cert");
        assertRefused(new EtcdAccess(one, Path.of("/absent.pem"), certificate, LOGIN), "/absent.pem");
        assertRefused(new EtcdAccess(one, pem.key(), certificate, LOGIN), "must be PEM");
        assertRefused(EtcdAccess.of(List.of(URI.create("http://127.0.0.1:" + port))), "https://");
        assertRefused(new EtcdAccess(one, pem.ca(), certificate, wrong), "refuses the login");
        assertRefused(new EtcdAccess(one, pem.ca(), certificate, null), "--etcd-user");
    }

    /** A member that is busy gives no answer at first. */
    private static void assertRefused(EtcdAccess access, String reason) {
        try (RulesEditor editor = RulesEditor.ofEtcd(access, "/own/none")) {
            Wait.until("etcd is refused for " + reason, () -> {
                Throwable refusal = catchThrowable(editor::stored);
                assertThat(refusal).isInstanceOf(RulesException.class).hasMessageNotContaining("-secret");
                return refusal.getMessage().contains(reason);
            });
        }
    }
}
