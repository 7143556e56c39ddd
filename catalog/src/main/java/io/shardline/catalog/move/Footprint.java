package io.shardline.catalog.move;

import io.shardline.config.DatabaseRule;
import io.shardline.config.HotKey;
import io.shardline.config.IdKind;
import io.shardline.config.LayoutRule;
import io.shardline.config.Rules;
import io.shardline.config.SplitRule;
import io.shardline.config.TableRule;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The part of the rules that decides where a table's rows, index entries and ids lie. */
public final class Footprint {
    private Footprint() {}

    /** Whether the two rules put the table, listed or not, in different places. */
    public static boolean differs(MovingTable table, Rules left, Rules right) {
        return !of(table, left).equals(of(table, right));
    }

    /** The tables that either rules list, and that they put in different places. */
    public static Stream<MovingTable> differences(Rules left, Rules right) {
        return Stream.of(left, right)
                .flatMap(rules -> rules.databases().values().stream())
                .flatMap(database ->
                        database.tables().keySet().stream().map(table -> new MovingTable(database.name(), table)))
                .distinct()
                .filter(table -> differs(table, left, right));
    }

    /** Whether the database's default shard is another schema under the second rules. */
    public static boolean movesDefaultShard(String database, Rules left, Rules right) {
        return differs(new MovingTable(database, ""), left, right);
    }

    private static List<?> of(MovingTable table, Rules rules) {
        DatabaseRule database = rules.databases().get(table.database());
        if (database == null) {
            return List.of();
        }
        TableRule rule = database.ruleOf(table.name());
        if (rule instanceof TableRule.Sharded sharded) {
            LayoutRule layout = database.layout(sharded.layout());
            SplitRule split = sharded.split();
            return Arrays.asList(
                    sharded.key(),
                    sharded.tableKey(),
                    sharded.salt(),
                    sharded.ids(),
                    sharded.indexes(),
                    sharded.trusted(),
                    split == null ? null : List.of(split.column(), split.every(), split.zone(), split.compact()),
                    layout,
                    Stream.concat(layout.shards().stream(), hotShards(layout))
                            .map(database::shard)
                            .toList());
        }
        return List.of(
                rule == null ? IdKind.SEGMENT : rule.ids(),
                rule instanceof TableRule.Broadcast
                        ? Set.copyOf(database.shards().values())
                        : database.shard(database.defaultShard()));
    }

    private static Stream<String> hotShards(LayoutRule layout) {
        return layout.hotKeys().stream().map(HotKey::shards).flatMap(List::stream);
    }
}
