package io.shardline.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One logical database: its layouts, its tables with their rows, and its views. */
record World(long seed, List<Layout> layouts, List<Table> tables, List<View> views) {
    static final int SHARDS = 4;

    /** More rows than the proxy writes into a statement, and enough for a deep page. */
    static final int MANY_ROWS = 1300;

    record View(Relation relation, String create) {}

    static World random(long seed) {
        Dice dice = new Dice(new SplittableRandom(seed));
        Domain first = dice.oneIn(3) ? Domain.NUM : dice.pick(Domain.KEYS);
        Domain second = dice.pick(Domain.KEYS);
        List<Domain> domains = new ArrayList<>(List.of(first, second));
        domains.addAll(dice.shuffled(Domain.KEYS).subList(0, 2));
        domains.addAll(dice.shuffled(Domain.OTHERS).subList(0, 4));
        List<Layout> layouts = List.of(
                Layout.random(dice, "one", first),
                Layout.random(dice, "two", first),
                Layout.random(dice, "three", second));
        Tables maker = new Tables(dice, domains);
        IntSupplier rows = () -> dice.oneIn(10) ? dice.between(0, 3) : dice.between(8, 20);
        List<Table> tables = new ArrayList<>(List.of(
                maker.sharded("a", layouts.get(0), dice.between(12, 20)),
                maker.sharded("b", layouts.get(0), rows.getAsInt()),
                maker.sharded("c", layouts.get(1), rows.getAsInt()),
                maker.sharded("d", layouts.get(2), rows.getAsInt()),
                maker.unsharded("everywhere", Table.BROADCAST, rows.getAsInt()),
                maker.unsharded("whole", "", rows.getAsInt())));
        if (dice.oneIn(3)) {
            tables.add(maker.sharded("large", dice.pick(layouts), MANY_ROWS));
        }
        List<View> views = new ArrayList<>();
        for (String name : List.of("v", "w")) {
            Query query = new Queries(Draft.ofView(dice, new World(seed, layouts, tables, views), name)).table();
            views.add(new View(Relation.ofQuery(name, query.columns()), "CREATE VIEW " + name + " AS " + query.sql()));
        }
        return new World(seed, layouts, tables, views);
    }

    World withoutViews() {
        return new World(seed, layouts, tables, List.of());
    }

    String database() {
        return "world" + Long.toUnsignedString(seed);
    }

    String schema(int shard) {
        return database() + "_" + shard;
    }

    List<Table> smallTables() {
        return tables.stream().filter(table -> table.rows().size() < MANY_ROWS).toList();
    }

    /** Its entry under {@code databases:}. Half of the shards lie on each server. */
    String rules() {
        String shards = IntStream.range(0, SHARDS)
                .mapToObj(shard -> "s%d: {server: db%d, schema: %s}".formatted(shard, shard / 2, schema(shard)))
                .collect(Collectors.joining(", "));
        return database() + ":\n" + ("shards: {" + shards + "}\ndefault-shard: s0\n" + placement(tables)).indent(2);
    }

    /** The {@code layouts:} and {@code tables:} that some of its tables need. */
    String placement(List<Table> some) {
        String rules = some.stream()
                .filter(table -> !table.rule().isEmpty())
                .map(table -> "  " + table.name() + ": " + table.rule() + "\n")
                .collect(Collectors.joining());
        String used = layouts.stream()
                .filter(layout -> rules.contains("layout: " + layout.name()))
                .map(layout -> "  " + layout.name() + ": " + layout.rule() + "\n")
                .collect(Collectors.joining());
        return "layouts:\n" + used + "tables:\n" + rules;
    }
}
