package io.shardline.config;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a proxy says of itself in the rules store.
 *
 * @param proxy {@code PID@HOST-RANDOM}
 * @param version of the rules that it runs; 0 if it has none
 * @param rejection of a later edit
 */
public record ProxyReport(
        String proxy, long version, @Nullable Rejection rejection) {
    static final String FOLDER = "proxies";

    /** How long a report outlives a proxy that is killed, frozen or cut off. */
    static final Duration LIFE = Duration.ofSeconds(10);

    private static final String FORMAT = "1";

    public record Rejection(long version, String reason) {}

    public String describe() {
        return "proxy " + proxy + (version == 0 ? " has no rules" : " runs version " + version)
                + (rejection == null ? "" : " and rejects the stored rules: " + rejection.reason());
    }

    byte[] encode() throws IOException {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("format", FORMAT);
        fields.put("proxy", proxy);
        if (version != 0) {
            fields.put("version", Long.toString(version));
        }
        if (rejection != null) {
            fields.put("rejected", Long.toString(rejection.version()));
            fields.put("reason", rejection.reason());
        }
        return Records.encode(fields);
    }

    static List<ProxyReport> decodeAll(Collection<byte[]> records) {
        return records.stream()
                .map(Records::decode)
                .filter(fields -> fields.containsKey("proxy"))
                .map(ProxyReport::of)
                .toList();
    }

    private static ProxyReport of(Map<String, String> fields) {
        Rejection rejection = fields.containsKey("rejected")
                ? new Rejection(Records.number(fields, "rejected"), fields.getOrDefault("reason", ""))
                : null;
        return new ProxyReport(fields.getOrDefault("proxy", ""), Records.number(fields, "version"), rejection);
    }
}
