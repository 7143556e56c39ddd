package io.shardline.migration.copy;

import io.shardline.migration.table.Row;
import io.shardline.migration.table.Transfer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rows that a unique key of the target has refused. Mostly the row in the way is stale, or a commit on two servers is
 * half done, and rewriting both settles it. Those that outlast all of that are duplicates in the source.
 */
final class Clashes {
    private static final int MAX_PAIRS = 1000;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    record Pair(int watch, Transfer.Clash clash) {}

    private record Member(int watch, Row address) {}

    private final List<Transfer> transfers;
    private volatile List<Pair> pairs = List.of();
    private Map<Member, Long> sinceNanos = Map.of();

    Clashes(List<Transfer> transfers) {
        this.transfers = transfers;
    }

    boolean isEmpty() {
        return pairs.isEmpty();
    }

    /** Whether the copy should wait, so that no more are found. */
    boolean areMany() {
        return pairs.size() >= MAX_PAIRS;
    }

    /** Adds both rows of each to those that are to be rewritten. */
    void addTo(List<Set<Row>> addresses) {
        add(pairs, addresses);
    }

    static void add(List<Pair> pairs, List<Set<Row>> addresses) {
        for (Pair pair : pairs) {
            addresses
                    .get(pair.watch())
                    .addAll(List.of(pair.clash().occupant(), pair.clash().refused()));
        }
    }

    /** Takes those that a round has left. */
    void replace(List<Pair> left) {
        Map<Member, Long> since = new HashMap<>();
        long now = System.nanoTime();
        for (Pair pair : left) {
            for (Row address : List.of(pair.clash().refused(), pair.clash().occupant())) {
                Member member = new Member(pair.watch(), address);
                since.put(member, sinceNanos.getOrDefault(member, now));
            }
        }
        sinceNanos = since;
        pairs = left;
    }

    /**
     * Describes those that have lasted; none while one may still be settled.
     *
     * @param decidedThroughNanos every transaction that had prepared or committed by then has been applied
     */
    List<String> duplicates(long decidedThroughNanos) {
        boolean lasted = pairs.stream()
                .map(pair ->
                        sinceNanos.get(new Member(pair.watch(), pair.clash().refused())))
                .anyMatch(since -> since != null && decidedThroughNanos - since > PATIENCE_NANOS);
        if (!lasted) {
            return List.of();
        }
        return pairs.stream()
                .map(this::describe)
                .distinct()
                .sorted()
                .limit(MAX_PAIRS)
                .toList();
    }

    private String describe(Pair pair) {
        Transfer transfer = transfers.get(pair.watch());
        return transfer.target() + ": "
                + Stream.of(pair.clash().refused(), pair.clash().occupant())
                        .map(address -> "(" + transfer.address().show(address) + ")")
                        .sorted()
                        .collect(Collectors.joining(" and "));
    }
}
