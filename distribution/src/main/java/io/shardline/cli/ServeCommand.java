package io.shardline.cli;

import io.shardline.config.EtcdRulesStore;
import io.shardline.config.FileRulesStore;
import io.shardline.config.RulesStore;
import io.shardline.server.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "serve",
        customSynopsis = "shardline serve (--rules FILE | --etcd URL[,URL] [--prefix KEY]) [OPTIONS]",
        description = "Runs the proxy until it is stopped. Edits to the rules apply while it runs.")
final class ServeCommand implements Callable<Integer> {
    /** Within the 30 s that Kubernetes allows between SIGTERM and SIGKILL, with time left to close. */
    private static final Duration DRAIN_LIMIT = Duration.ofSeconds(20);

    private static final Logger LOG = LoggerFactory.getLogger(ServeCommand.class);

    @ArgGroup(multiplicity = "1")
    private Source source = new Source();

    @Mixin
    private Endpoints endpoints = new Endpoints();

    static final class Source {
        @Option(names = "--rules", paramLabel = "FILE", description = "Read the rules from this file, and watch it.")
        private @Nullable Path file;

        @ArgGroup(exclusive = false)
        private Etcd etcd = new Etcd();

        RulesStore open() {
            return file != null ? new FileRulesStore(file) : new EtcdRulesStore(etcd.urls, etcd.prefix);
        }
    }

    static final class Etcd {
        @Option(
                names = "--etcd",
                required = true,
                split = ",",
                paramLabel = "URL",
                converter = EtcdUrl.class,
                description = "Read the rules from these etcd members, and watch them.")
        private List<URI> urls = new ArrayList<>();

        @Option(
                names = "--prefix",
                paramLabel = "KEY",
                description = "The rules are the value of KEY/rules (default: " + EtcdRulesStore.DEFAULT_PREFIX + ").")
        private String prefix = EtcdRulesStore.DEFAULT_PREFIX;
    }

    @Override
    public Integer call() throws InterruptedException {
        Lifetime lifetime = new Lifetime();
        Proxy proxy = lifetime.own(Proxy.start(source.open(), endpoints.proxyOptions()));
        lifetime.own(() -> proxy.drain(DRAIN_LIMIT));
        LOG.info(
                "Serving MySQL clients on {}, metrics on http://{}/metrics",
                Endpoints.text(proxy.address()),
                Endpoints.text(proxy.httpAddress()));
        lifetime.await();
        return ExitCode.OK;
    }

    static final class EtcdUrl implements ITypeConverter<URI> {
        /** Takes a bare HOST:PORT too, as etcdctl does. */
        @Override
        public URI convert(String text) throws URISyntaxException {
            URI url = new URI(text.contains("://") ? text.strip() : "http://" + text.strip());
            if (url.getHost() == null
                    || url.getPort() < 0
                    || !List.of("http", "https").contains(url.getScheme())) {
                throw new TypeConversionException("'" + text + "' is not an etcd URL, such as http://127.0.0.1:2379");
            }
            return url;
        }
    }
}
