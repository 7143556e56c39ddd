package io.shardline.it.random;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes up the tables of one world. They draw on the same few types, so that any two can be joined in several ways. */
final class Tables {
    private final Dice dice;
    private final List<Domain> domains;

    Tables(Dice dice, List<Domain> domains) {
        this.dice = dice;
        this.domains = domains;
    }

    Table unsharded(String name, String rule, int rows) {
        Map<String, Domain> columns = columns(List.of());
        return table(name, rule, columns, dice.oneIn(8) ? List.of() : List.of("id"), List.of(), rows);
    }

    Table sharded(String name, Layout layout, int rows) {
        Domain key = key(layout);
        Map<String, Domain> columns = columns(List.of(key));
        List<String> placing = new ArrayList<>(List.of(key.name()));
        if (layout.composite()) {
            columns.put("part", Domain.NUM);
            placing.add("part");
        }
        String rule = "{layout: " + layout.name() + ", key: " + placing;
        boolean tableKey = layout.splitsShards() && !key.equals(Domain.ID) && dice.oneIn(3);
        if (tableKey || layout.salted()) {
            columns.put("spread", Domain.NUM);
            placing.add("spread");
            rule += (tableKey ? ", table-key: spread" : "") + (layout.salted() ? ", salt: spread" : "");
        }
        List<String> primaryKey = primaryKey(key, placing);
        List<List<String>> lookups = new ArrayList<>(List.of(placing));
        List<String> indexable = columns.keySet().stream()
                .filter(column -> Domain.KEYS.contains(columns.get(column)) && !placing.contains(column))
                .toList();
        if (!primaryKey.isEmpty() && !indexable.isEmpty() && dice.oneIn(4)) {
            lookups.add(List.of(dice.pick(indexable)));
            rule += ", indexes: " + lookups.get(1);
        }
        return table(name, rule + "}", columns, primaryKey, lookups, rows);
    }

    /** Mostly the layout's own type; tables of one layout may also differ in their key's width or collation. */
    private Domain key(Layout layout) {
        Domain usual = layout.key();
        List<Domain> similar = domains.stream()
                .filter(Domain.KEYS::contains)
                .filter(other -> (other.isInteger() && usual.isInteger())
                        || (other.family().isText() && usual.family().isText()))
                .toList();
        return dice.either("", 6, () -> usual)
                .orIf(usual.isInteger(), 3, () -> Domain.ID)
                .orIf(usual.family().isText(), 1, () -> Domain.CODE)
                .orIf(!similar.isEmpty(), 1, () -> dice.pick(similar))
                .make();
    }

    private List<String> primaryKey(Domain key, List<String> placing) {
        if (key.equals(Domain.ID) || key.equals(Domain.CODE)) {
            return placing;
        }
        List<String> local = Stream.concat(placing.stream(), Stream.of("id")).toList();
        return dice.pick(List.of(local, local, Lists.reverse(local), List.of("id"), List.of("id"), List.of()));
    }

    private Map<String, Domain> columns(List<Domain> required) {
        List<Domain> chosen = new ArrayList<>(List.of(Domain.ID, Domain.NUM));
        chosen.addAll(required);
        chosen.addAll(dice.shuffled(domains).subList(0, dice.between(2, 4)));
        if (dice.oneIn(3)) {
            chosen.add(Domain.CODE);
        }
        Map<String, Domain> columns = new LinkedHashMap<>();
        chosen.forEach(domain -> columns.putIfAbsent(domain.name(), domain));
        Domain twice = dice.pick(chosen.subList(1, 4));
        columns.put(twice.name() + "2", twice);
        return columns;
    }

    private Table table(
            String name,
            String rule,
            Map<String, Domain> types,
            List<String> primaryKey,
            List<List<String>> lookups,
            int rows) {
        List<List<String>> uniqueKeys = new ArrayList<>();
        if (!primaryKey.isEmpty()) {
            uniqueKeys.add(primaryKey);
            if (types.containsKey("code") && !primaryKey.contains("code")) {
                uniqueKeys.add(dice.pick(List.of(List.of("code"), List.of("code"), List.of("num", "code"))));
            }
        }
        boolean counts = primaryKey.indexOf("id") == 0 && dice.oneIn(4);
        List<Table.Column> columns = new ArrayList<>();
        types.forEach((column, domain) -> columns.add(
                column.equals("id")
                        ? new Table.Column(column, domain, false, counts ? " AUTO_INCREMENT" : "")
                        : column(column, domain, primaryKey.contains(column))));
        List<String> plainKeys = columns.stream()
                .filter(column -> !column.domain().isLarge() && dice.oneIn(6))
                .map(Table.Column::name)
                .toList();
        List<String> values = dice
                .shuffled(IntStream.rangeClosed(1, rows + rows / 4).boxed().toList())
                .stream()
                .limit(rows)
                .map(id ->
                        columns.stream().map(column -> value(column, id)).collect(Collectors.joining(", ", "(", ")")))
                .toList();
        return new Table(name, rule, columns, !primaryKey.isEmpty(), uniqueKeys, plainKeys, lookups, values);
    }

    private Table.Column column(String name, Domain domain, boolean primary) {
        boolean nullable = domain.isLarge() || (!primary && !dice.oneIn(4));
        boolean hasDefault = !domain.isLarge() && (!nullable || dice.oneIn(4));
        // information_schema shows these as '?', so the proxy refuses a write that needs one: see docs/writes.md.
        List<String> defaults = domain.literals().stream()
                .filter(literal -> !literal.matches("'[🙂🙃]'|x'ff'"))
                .toList();
        return new Table.Column(name, domain, nullable, hasDefault ? " DEFAULT " + dice.pick(defaults) : "");
    }

    private String value(Table.Column column, int id) {
        if (column.nullable() && dice.oneIn(7)) {
            return "NULL";
        }
        return switch (column.name()) {
            case "id" -> Integer.toString(id);
            case "code" -> dice.pick("'c", "'C") + id + "'";
            default -> dice.pick(column.domain().literals());
        };
    }
}
