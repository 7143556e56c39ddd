package io.shardline.it.harness;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import io.shardline.local.Ports;
import io.shardline.local.Service;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;

/** A container whose one port is published on a fixed loopback port, which therefore survives a restart. */
final class ContainerService implements Service {
    private final GenericContainer<?> container;
    private final int port = Ports.free();
    private final int innerPort;

    ContainerService(GenericContainer<?> container, int innerPort, Network network) {
        this.container = container;
        this.innerPort = innerPort;
        PortBinding binding = new PortBinding(Binding.bindIpAndPort(HOST, port), ExposedPort.tcp(innerPort));
        container.setNetwork(network);
        container.withNetworkAliases(peerHost());
        // Testcontainers is not told of the port, so it neither picks another nor waits: our callers wait.
        container.withCreateContainerCmdModifier(create -> {
            create.withExposedPorts(binding.getExposedPort());
            create.getHostConfig().withPortBindings(binding);
        });
        container.start();
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String peerHost() {
        return "service-" + port;
    }

    @Override
    public int peerPort() {
        return innerPort;
    }

    @Override
    public boolean running() {
        return container.isRunning();
    }

    @Override
    public String recentOutput() {
        return container.getLogs();
    }

    @Override
    public void start() {
        if (!running()) {
            docker().startContainerCmd(container.getContainerId()).exec();
        } else if (Boolean.TRUE.equals(
                container.getCurrentContainerInfo().getState().getPaused())) {
            docker().unpauseContainerCmd(container.getContainerId()).exec();
        }
    }

    @Override
    public void freeze() {
        docker().pauseContainerCmd(container.getContainerId()).exec();
    }

    /** Through the engine, since Testcontainers' own stop removes the container and its data. */
    @Override
    public void kill() {
        if (running()) {
            docker().stopContainerCmd(container.getContainerId()).withTimeout(0).exec();
        }
    }

    @Override
    public void close() {
        container.stop();
    }

    private DockerClient docker() {
        return container.getDockerClient();
    }
}
