package io.shardline.it.harness;

import io.shardline.config.EtcdRulesStore;
import io.shardline.config.FileRulesStore;
import io.shardline.config.RulesStore;
import io.shardline.local.EtcdServer;
import java.nio.file.Path;
import java.util.List;

/** Where proxies read their rules. Several proxies may share one. */
public sealed interface RulesLocation {
    /** Replaces the rules, and does not wait for any proxy to notice. */
    void write(String rules);

    RulesStore open();

    /** The same as arguments of {@code shardline serve}. */
    List<String> arguments();

    record File(Path path) implements RulesLocation {
        @Override
        public void write(String rules) {
            SharedServers.get().scratch.write(path.getFileName().toString(), rules);
        }

        @Override
        public RulesStore open() {
            return new FileRulesStore(path);
        }

        @Override
        public List<String> arguments() {
            return List.of("--rules", path.toString());
        }
    }

    record Etcd(EtcdServer server, String prefix) implements RulesLocation {
        @Override
        public void write(String rules) {
            server.put(prefix + "/rules", rules);
        }

        @Override
        public RulesStore open() {
            return new EtcdRulesStore(List.of(server.uri()), prefix);
        }

        @Override
        public List<String> arguments() {
            return List.of("--etcd", server.uri().toString(), "--prefix", prefix);
        }
    }
}
