package io.shardline.config;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Which names the rules may give to things. Each check returns the name, or fails at the given place. */
final class Names {
    static final int LONGEST = 64;
    static final Pattern INVISIBLE = Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]");

    private static final Pattern LABEL = Pattern.compile("\\w[\\w.-]*");
    private static final Set<String> RESERVED_SCHEMAS =
            Set.of("mysql", "sys", "information_schema", "performance_schema", "_shardline");

    private Names() {}

    /** Of a server, shard or layout. These appear in metric labels and stored records. */
    static String label(String name, YamlValue place) {
        if (name.length() > LONGEST || !LABEL.matcher(name).matches()) {
            throw place.error("a name here is up to " + LONGEST + " ASCII letters, digits, '_', '-' and '.'");
        }
        return name;
    }

    /** Of a user or column, and the least that any name in MySQL must satisfy. */
    static String identifier(String name, YamlValue place) {
        if (name.isEmpty() || name.length() > LONGEST) {
            throw place.error("a name is 1 to " + LONGEST + " characters long");
        }
        if (!name.equals(name.strip())
                || INVISIBLE.matcher(name).find()
                || name.codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
            throw place.error("the name " + Spelling.quote(name)
                    + " has an outer space, an invisible character or an emoji; retype it");
        }
        if (name.contains("${")) {
            throw place.error("${NAME} is expanded in values only; write this name out");
        }
        return name;
    }

    /** A rule for {@code shop.orders} or {@code `orders`} would quietly leave {@code orders} unsharded. */
    static String table(String name, YamlValue place) {
        if (name.chars().anyMatch(c -> ".`*,".indexOf(c) >= 0)) {
            throw place.error("give one bare name, without a database, backticks or a pattern");
        }
        return identifier(name, place);
    }

    /** Of a logical database or a shard's schema. */
    static String schema(String name, YamlValue place) {
        if (RESERVED_SCHEMAS.contains(folded(name))) {
            throw place.error("the schema name " + Spelling.quote(name) + " is reserved; choose another");
        }
        return table(name, place);
    }

    /** Names that differ only in case are one name on some servers, so the rules treat them as clashing. */
    static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
