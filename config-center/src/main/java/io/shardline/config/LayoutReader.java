package io.shardline.config;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the entries of one database's {@code layouts}. */
final class LayoutReader {
    private static final int MAX_TABLES_PER_SHARD = 1024;
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,65}(\\.\\d{1,38})?");
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

    private enum Kind {
        HASH("shards"),
        MOD("shards tables"),
        RANGE("ranges table-per"),
        LIST("values otherwise"),
        INTERVAL("shards");

        private final String ownKeys;

        Kind(String ownKeys) {
            this.ownKeys = ownKeys;
        }

        String[] keys() {
            return ("function " + ownKeys
                            + " tables-per-shard table-function hot-keys table-names block negative-keys every from until")
                    .split(" ", -1);
        }
    }

    private final Set<String> shards;

    LayoutReader(Set<String> shards) {
        this.shards = shards;
    }

    LayoutRule read(String name, YamlValue value) {
        String[] anyKey = Stream.of(Kind.values())
                .map(Kind::keys)
                .flatMap(Stream::of)
                .distinct()
                .toArray(String[]::new);
        Kind kind = value.mapping(anyKey).required("function").choice(Kind.class);
        YamlMapping layout = value.mapping(kind.keys());
        FunctionRule function = switch (kind) {
            case HASH -> new FunctionRule.Hash();
            case MOD -> new FunctionRule.Mod();
            case RANGE -> range(layout.required("ranges"));
            case LIST -> list(layout);
            case INTERVAL -> new FunctionRule.Interval(layout.required("every").choice(Period.class));
        };
        TableFunction tableFunction = layout.optional("table-function")
                .map(given -> given.choice(TableFunction.class))
                .orElse(null);
        TableScheme scheme = SchemeReader.read(layout, function, tableFunction);
        int tablesPerShard = tableFunction == TableFunction.INTERVAL
                ? Objects.requireNonNull(scheme.periods()).count()
                : layout.optional("tables-per-shard")
                        .map(count -> count.integer(1, MAX_TABLES_PER_SHARD))
                        .orElse(1);
        if (tablesPerShard == 1 && tableFunction != null) {
            throw layout.required("table-function").error("has one table to pick from; set 'tables-per-shard' above 1");
        }
        LayoutRule rule = new LayoutRule(
                Names.label(name, value),
                function,
                dealtShards(function, layout),
                tablesPerShard,
                tableFunction,
                layout.unlessBlank("hot-keys").map(this::hotKeys).orElse(List.of()),
                scheme);
        SchemeReader.check(rule, layout);
        return rule;
    }

    private List<String> dealtShards(FunctionRule function, YamlMapping layout) {
        if (function instanceof FunctionRule.Range range) {
            return range.ranges().stream().map(Bound::shard).distinct().toList();
        }
        if (function instanceof FunctionRule.ListOf list) {
            return Stream.concat(list.valuesByShard().keySet().stream(), Stream.ofNullable(list.otherwise()))
                    .distinct()
                    .toList();
        }
        return layout.required("shards").references("shard", shards);
    }

    private FunctionRule range(YamlValue value) {
        List<Bound> bounds = new ArrayList<>();
        for (YamlValue item : value.nonEmptyItems()) {
            YamlMapping range = item.mapping("below", "shard");
            String below = range.optional("below").map(YamlValue::text).orElse(null);
            if (!bounds.isEmpty()) {
                String previous = bounds.get(bounds.size() - 1).below();
                if (previous == null) {
                    throw item.error("follows a range without 'below', which takes all the rest; put that one last");
                }
                if (below != null && overlaps(previous, below)) {
                    throw item.error(
                            "the range below " + range.required("below").quoted()
                                    + " overlaps the one before it; list the bounds in ascending order");
                }
            }
            bounds.add(new Bound(below, range.required("shard").reference("shard", shards)));
        }
        return new FunctionRule.Range(bounds);
    }

    /** The order of other text depends on the key's collation, and is checked against the table. */
    private static boolean overlaps(String previous, String next) {
        if (NUMBER.matcher(previous).matches() && NUMBER.matcher(next).matches()) {
            return new BigDecimal(previous).compareTo(new BigDecimal(next)) >= 0;
        }
        boolean dates = DATE.matcher(previous).matches() && DATE.matcher(next).matches();
        return dates ? previous.compareTo(next) >= 0 : previous.equals(next);
    }

    private FunctionRule list(YamlMapping layout) {
        Map<String, String> shardsByValue = new HashMap<>();
        Map<String, List<String>> valuesByShard = layout.required("values")
                .mapping()
                .oneOrMore((shard, values) -> {
                    if (!shards.contains(shard)) {
                        throw values.error(
                                "there is no shard " + Spelling.quote(shard) + Spelling.advice(shard, shards));
                    }
                    List<String> texts = new ArrayList<>();
                    for (YamlValue item : values.nonEmptyItems()) {
                        String other = shardsByValue.put(item.text(), shard);
                        if (other != null) {
                            throw item.error(
                                    item.quoted() + " is already listed for shard " + other + "; list each value once");
                        }
                        texts.add(item.text());
                    }
                    return List.copyOf(texts);
                });
        return new FunctionRule.ListOf(
                valuesByShard,
                layout.optional("otherwise")
                        .map(shard -> shard.reference("shard", shards))
                        .orElse(null));
    }

    private List<HotKey> hotKeys(YamlValue value) {
        Map<List<String>, HotKey> hotKeys = new LinkedHashMap<>();
        for (YamlValue item : value.items()) {
            YamlMapping entry = item.mapping("key", "shard", "shards");
            if (entry.has("shard") == entry.has("shards")) {
                throw item.error("give either 'shard', or 'shards' to salt the key over several");
            }
            List<String> key = entry.required("key").nonEmptyItems().stream()
                    .map(YamlValue::text)
                    .toList();
            List<String> targets = entry.has("shard")
                    ? List.of(entry.required("shard").reference("shard", shards))
                    : entry.required("shards").references("shard", shards);
            if (hotKeys.put(key, new HotKey(key, targets)) != null) {
                throw item.error("this hot key is listed twice; remove one");
            }
        }
        return List.copyOf(hotKeys.values());
    }
}
