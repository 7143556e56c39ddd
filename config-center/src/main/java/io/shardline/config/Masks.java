package io.shardline.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns that one user may not read in the clear. */
public record Masks(List<Rule> rules) {
    public static final Masks NONE = new Masks(List.of());

    /** One mask. Without a database, it is for every one that has the table. */
    public record Rule(@Nullable String database, String table, String column, Mask mask) {
        public boolean isOn(String inDatabase, String name) {
            return table.equals(name) && (database == null || database.equals(inDatabase));
        }

        /** As the rules write it. */
        public String key() {
            return (database == null ? "" : database + ".") + table + "." + column;
        }

        private String foldedKey() {
            return new Rule(database, table, column.toLowerCase(Locale.ROOT), mask).key();
        }
    }

    public Masks {
        rules = List.copyOf(rules);
    }

    public boolean isEmpty() {
        return rules.isEmpty();
    }

    public boolean hashes() {
        return rules.stream().anyMatch(rule -> rule.mask() == Mask.HASH);
    }

    static Masks read(YamlValue masks, Set<String> databases) {
        List<Rule> rules = new ArrayList<>();
        masks.mapping().each((key, value) -> value).forEach((key, value) -> {
            Rule rule = rule(key, value, databases);
            if (rules.stream().anyMatch(other -> other.foldedKey().equals(rule.foldedKey()))) {
                throw value.error("this column has two masks; remove one");
            }
            rules.add(rule);
        });
        return new Masks(rules);
    }

    private static Rule rule(String key, YamlValue value, Set<String> databases) {
        List<String> parts = List.of(key.split("\\.", -1));
        int count = parts.size();
        if (count < 2 || count > 3 || parts.contains("")) {
            throw value.error("name a column as TABLE.COLUMN or DATABASE.TABLE.COLUMN");
        }
        String database = count == 3 ? parts.get(0) : null;
        if (database != null && !databases.contains(database)) {
            throw value.error("there is no such database" + Spelling.advice(database, databases));
        }
        // YAML reads a bare null as no value.
        Mask mask = value.isNull() && value.source().equalsIgnoreCase("null") ? Mask.NULL : value.choice(Mask.class);
        return new Rule(database, parts.get(count - 2), parts.get(count - 1), mask);
    }
}
