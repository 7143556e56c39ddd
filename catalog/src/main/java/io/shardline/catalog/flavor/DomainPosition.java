package io.shardline.catalog.flavor;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MariaDB's GTID position: the last sequence number in each replication domain. */
record DomainPosition(Map<Long, Long> sequenceByDomain) implements LogPosition {
    private static final Pattern GTID = Pattern.compile("(\\d+)-\\d+-(\\d+)");

    /** Reads a list of {@code domain-server-sequence}. Sequences run on across servers, so the server is ignored. */
    static DomainPosition parse(String text) {
        Map<Long, Long> sequences = new HashMap<>();
        for (Matcher gtid = GTID.matcher(text); gtid.find(); ) {
            sequences.put(Long.parseLong(gtid.group(1)), Long.parseUnsignedLong(gtid.group(2)));
        }
        return new DomainPosition(sequences);
    }

    @Override
    public boolean covers(LogPosition other) {
        return other instanceof DomainPosition wanted
                && wanted.sequenceByDomain.entrySet().stream()
                        .allMatch(domain -> Long.compareUnsigned(
                                        sequenceByDomain.getOrDefault(domain.getKey(), 0L), domain.getValue())
                                >= 0);
    }
}
