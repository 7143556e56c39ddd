package io.shardline.cli;

import io.shardline.server.Proxy;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "serve",
        customSynopsis = "shardline serve " + RulesSource.SYNOPSIS + " [OPTIONS]",
        description = "Runs the proxy until it is stopped. Edits to the rules apply while it runs.")
final class ServeCommand implements Callable<Integer> {
    /** Within the 30 s that Kubernetes allows between SIGTERM and SIGKILL, with time left to close. */
    private static final Duration DRAIN_LIMIT = Duration.ofSeconds(20);

    private static final Logger LOG = LoggerFactory.getLogger(ServeCommand.class);

    @Mixin
    private RulesSource source = new RulesSource();

    @Mixin
    private Endpoints endpoints = new Endpoints();

    @Override
    public Integer call() throws InterruptedException {
        Lifetime lifetime = new Lifetime();
        Proxy proxy = lifetime.own(Proxy.start(source.store(), endpoints.proxyOptions()));
        lifetime.own(() -> proxy.drain(DRAIN_LIMIT));
        lifetime.own(Maintainers.startBeside(proxy));
        LOG.info(
                "Serving MySQL clients on {}, the status page and /metrics on http://{}/",
                Endpoints.text(proxy.address()),
                Endpoints.text(proxy.httpAddress()));
        lifetime.await();
        return ExitCode.OK;
    }
}
