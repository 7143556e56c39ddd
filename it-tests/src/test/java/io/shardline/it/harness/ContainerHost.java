package io.shardline.it.harness;

import io.shardline.local.DatabaseServer;
import io.shardline.local.EtcdServer;
import io.shardline.local.Host;
import io.shardline.local.Product;
import io.shardline.local.RedisServer;
import io.shardline.local.Service;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** Runs servers on this machine's Docker engine. */
final class ContainerHost implements Host {
    private static final String DATABASE_IMAGE = System.getenv().getOrDefault("SHARDLINE_TEST_IMAGE", "mariadb:10.11");
    private static final String ETCD_IMAGE = "quay.io/coreos/etcd:v3.5.21";
    private static final String REDIS_IMAGE = "redis:7";
    private static final int REDIS_PORT = 6379;
    private static final int DATABASE_PORT = 3306;
    private static final int ETCD_PORT = 2379;
    private static final int READABLE_BY_ALL = 0b110_100_100;

    private final Network network = Network.newNetwork();
    private final List<Service> services = new ArrayList<>();
    private final TestCertificates certificates;

    ContainerHost(TestCertificates certificates) {
        this.certificates = certificates;
    }

    @Override
    public DatabaseServer startDatabase(List<String> options) {
        Product product = Product.named(DATABASE_IMAGE);
        GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(DATABASE_IMAGE));
        // The MariaDB image reads these MYSQL_ names too. Loading time zones would be slow, and be replicated.
        container.addEnv("MYSQL_RANDOM_ROOT_PASSWORD", "yes");
        container.addEnv("MYSQL_INITDB_SKIP_TZINFO", "yes");
        container.withCopyToContainer(
                Transferable.of(product.accountsScript(), READABLE_BY_ALL), "/docker-entrypoint-initdb.d/accounts.sql");
        // At the same paths as on this machine, so that the same options name them.
        for (Path file : List.of(certificates.ca(), certificates.certificate(), certificates.key())) {
            container.withCopyFileToContainer(MountableFile.forHostPath(file, READABLE_BY_ALL), file.toString());
        }
        List<String> command = new ArrayList<>(product.options(services.size() + 1));
        command.addAll(options);
        return new DatabaseServer(start(container, command, DATABASE_PORT), product);
    }

    @Override
    public EtcdServer startEtcd() {
        String clients = "http://0.0.0.0:" + ETCD_PORT;
        List<String> command = new ArrayList<>(List.of(
                "etcd",
                "--data-dir=/etcd-data",
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients));
        command.addAll(EtcdServer.OPTIONS);
        return new EtcdServer(start(new GenericContainer<>(DockerImageName.parse(ETCD_IMAGE)), command, ETCD_PORT));
    }

    @Override
    public RedisServer startRedis() {
        List<String> command = new ArrayList<>(List.of("redis-server"));
        command.addAll(RedisServer.OPTIONS);
        return new RedisServer(start(new GenericContainer<>(DockerImageName.parse(REDIS_IMAGE)), command, REDIS_PORT));
    }

    private Service start(GenericContainer<?> container, List<String> command, int port) {
        container.setCommand(command.toArray(String[]::new));
        Service service = new ContainerService(container, port, network);
        services.add(service);
        return service;
    }

    @Override
    public void close() {
        services.forEach(Service::close);
        network.close();
    }
}
