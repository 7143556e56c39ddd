package io.shardline.config;

import java.lang.management.ManagementFactory;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one proxy runs, and what it has refused since. */
record Verdicts(String proxy, RulesDocument.@Nullable Text running, ProxyReport.@Nullable Rejection rejection) {
    static Verdicts ofNewProxy() {
        String process = ManagementFactory.getRuntimeMXBean().getName();
        return new Verdicts(process + "-" + UUID.randomUUID().toString().substring(0, 8), null, null);
    }

    Verdicts accepting(RulesDocument.Text text) {
        return new Verdicts(proxy, text, null);
    }

    Verdicts rejecting(long version, String reason) {
        return new Verdicts(proxy, running, new ProxyReport.Rejection(version, reason));
    }

    ProxyReport report() {
        return new ProxyReport(proxy, running == null ? 0 : running.version(), rejection);
    }
}
