package io.shardline.migration.copy;

import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.table.Transfer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A source, and the targets that are to hold its rows, or their entries in a global index. */
public record Feed(Dataset source, List<Dataset> targets) {
    public Feed {
        targets = List.copyOf(targets);
    }

    /** One for each target. A target that several feeds fill is one transfer, so that each knows all of its rows. */
    static List<Transfer> transfers(ServerPools servers, List<Feed> feeds) {
        Map<List<Part>, Dataset> targets = new LinkedHashMap<>();
        Map<List<Part>, Dataset> sources = new HashMap<>();
        for (Feed feed : feeds) {
            for (Dataset target : feed.targets) {
                if (!target.parts().isEmpty() && !feed.source.parts().isEmpty()) {
                    targets.put(target.parts(), target);
                    sources.merge(target.parts(), feed.source, Dataset::and);
                }
            }
        }
        return targets.values().stream()
                .map(target -> new Transfer(servers, Objects.requireNonNull(sources.get(target.parts())), target))
                .toList();
    }
}
