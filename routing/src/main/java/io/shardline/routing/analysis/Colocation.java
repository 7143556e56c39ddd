package io.shardline.routing.analysis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Proves which sharded table can drive a statement, and which others follow it; see {@link Distribution}. */
final class Colocation {
    private final List<TableUse> sharded;
    private final boolean seeThroughBlocks;
    private final Map<TableUse, Facts> facts = new HashMap<>();
    private @Nullable TableUse driver;
    private Set<TableUse> driven = Set.of();

    /** @param top the outermost block, unless the statement is a UNION */
    Colocation(List<TableUse> uses, @Nullable Block top, boolean seeThroughBlocks) {
        this.sharded = uses.stream().filter(use -> use.table().isSharded()).toList();
        this.seeThroughBlocks = seeThroughBlocks;
        sharded.forEach(use -> facts.put(use, Facts.about(use.source(), seeThroughBlocks)));
        for (TableUse candidate : top == null ? List.<TableUse>of() : candidates(top)) {
            if (!driven.contains(candidate)) {
                Set<TableUse> followers = followers(candidate);
                if (followers.size() > driven.size()) {
                    driver = candidate;
                    driven = followers;
                }
            }
        }
    }

    /** The tables of which each row that passes a block's WHERE stems from exactly one physical table. */
    private List<TableUse> candidates(Block block) {
        List<TableUse> found = new ArrayList<>();
        for (Source source : block.relation().sources()) {
            TableUse use = source.use();
            Block body = source.body();
            if (source.nullExtended()) {
                continue;
            }
            if (use != null && use.table().isSharded()) {
                found.add(use);
            } else if (body != null && seeThroughBlocks) {
                candidates(body).stream()
                        .filter(inner -> decomposes(body, inner))
                        .forEach(found::add);
            }
        }
        return found;
    }

    /** Whether a block's result is the sum of its results on each physical table of one of its candidates. */
    boolean decomposes(Block block, TableUse candidate) {
        Facts guaranteed = guaranteedBy(block);
        return block.decomposes(columns -> guaranteed.fixes(candidate, columns));
    }

    Facts guaranteedBy(Block block) {
        return Facts.guaranteedBy(block, seeThroughBlocks);
    }

    private Set<TableUse> followers(TableUse first) {
        List<TableUse> found = new ArrayList<>(List.of(first));
        Map<TableUse, List<Set<SourceColumn>>> waiting = new HashMap<>();
        sharded.stream()
                .filter(use -> !use.equals(first)
                        && (use.placement().colocatedWith(first.placement())
                                || first.placement().splits(use.placement())))
                .forEach(use -> waiting.put(
                        use,
                        use.keyColumns().stream().map(factsAbout(use)::equalTo).toList()));
        for (int next = 0; next < found.size(); next++) {
            List<SourceColumn> leader = found.get(next).keyColumns();
            waiting.entrySet()
                    .removeIf(entry -> entry.getValue().size() <= leader.size()
                            && IntStream.range(0, entry.getValue().size())
                                    .allMatch(key -> entry.getValue().get(key).contains(leader.get(key)))
                            && found.add(entry.getKey()));
        }
        return new HashSet<>(found);
    }

    Facts factsAbout(TableUse use) {
        return Objects.requireNonNull(facts.get(use));
    }

    @Nullable
    TableUse driver() {
        return driver;
    }

    /** Whether each of its physical tables is in one run only. One that follows a split table is in a run for each period. */
    boolean isInStep(TableUse use) {
        return isDriven(use)
                && use.placement().colocatedWith(Objects.requireNonNull(driver).placement());
    }

    boolean isDriven(TableUse use) {
        return driven.contains(use);
    }
}
