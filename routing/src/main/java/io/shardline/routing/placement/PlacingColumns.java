package io.shardline.routing.placement;

import io.shardline.config.LayoutRule;
import io.shardline.config.SplitRule;
import io.shardline.config.TableRule;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Names the columns whose values decide where a sharded table's rows lie. */
public final class PlacingColumns {
    private PlacingColumns() {}

    /** The columns that decide the table: the key's, then the table key, the salt and the date where they count. */
    public static List<String> all(LayoutRule layout, TableRule.Sharded table) {
        List<String> names = ofLayout(layout, table);
        SplitRule split = table.split();
        if (split != null && indexOf(names, split.column()) < 0) {
            names.add(split.column());
        }
        return names;
    }

    /** Those of them that the layout reads. */
    public static List<String> ofLayout(LayoutRule layout, TableRule.Sharded table) {
        List<String> names = new ArrayList<>(table.key());
        String tableKey = table.tableKey();
        if (tableKey != null && layout.tablesPerShard() > 1 && indexOf(names, tableKey) < 0) {
            names.add(tableKey);
        }
        String salt = table.salt();
        if (salt != null && isSalted(layout) && indexOf(names, salt) < 0) {
            names.add(salt);
        }
        return names;
    }

    static boolean isSalted(LayoutRule layout) {
        return layout.hotKeys().stream().anyMatch(hot -> hot.shards().size() > 1);
    }

    static int indexOf(List<String> names, @Nullable String name) {
        return IntStream.range(0, names.size())
                .filter(index -> names.get(index).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
