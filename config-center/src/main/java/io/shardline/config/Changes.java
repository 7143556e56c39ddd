package io.shardline.config;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words the difference between two rules documents, thing by thing. */
final class Changes {
    private static final Map<String, String> TOP =
            Map.of("users", "user", "servers", "server", "databases", "database");
    private static final Map<String, String> IN_DATABASE =
            Map.of("shards", "shard", "layouts", "layout", "tables", "table");

    private final Rules rules;
    private final List<String> lines = new ArrayList<>();

    private Changes(Rules rules) {
        this.rules = rules;
    }

    static List<String> between(Shown before, Shown after, Rules rulesAfter) {
        Changes changes = new Changes(rulesAfter);
        changes.compare(List.of(), before, after);
        return changes.lines;
    }

    private void compare(List<String> path, @Nullable Shown before, @Nullable Shown after) {
        if (fields(before, path) instanceof Shown.Fields old && fields(after, path) instanceof Shown.Fields now) {
            Set<String> keys = new LinkedHashSet<>(now.fields().keySet());
            keys.addAll(old.fields().keySet());
            for (String key : keys) {
                compare(
                        Stream.concat(path.stream(), Stream.of(key)).toList(),
                        old.fields().get(key),
                        now.fields().get(key));
            }
        } else if (before == null && after != null) {
            lines.add("+ " + subject(path) + ": " + after.brief() + users(path));
        } else if (before != null && after == null) {
            lines.add("- " + subject(path) + ": " + before.brief() + users(path));
        } else if (before != null && after != null && !before.meaning().equals(after.meaning())) {
            String change = before.brief().equals(after.brief()) ? "changed" : before.brief() + " -> " + after.brief();
            lines.add("~ " + subject(path) + ": " + change + users(path));
        }
    }

    /** A section that is missing counts as empty, so that each thing in it gets a line of its own. */
    private static @Nullable Shown fields(@Nullable Shown shown, List<String> path) {
        boolean section = path.size() == 1
                ? TOP.containsKey(path.get(0)) || path.get(0).equals("proxy")
                : isInDatabase(path, 3)
                        ? path.size() == 3
                        : path.size() == 2 && path.get(0).equals("databases");
        return shown == null && section ? Shown.Fields.NONE : shown;
    }

    private static boolean isInDatabase(List<String> path, int leastSize) {
        return path.size() >= leastSize && path.get(0).equals("databases") && IN_DATABASE.containsKey(path.get(2));
    }

    private static String subject(List<String> path) {
        if (isInDatabase(path, 4)) {
            return IN_DATABASE.get(path.get(2)) + " " + path.get(1) + "." + path.get(3) + setting(path, 4);
        }
        return path.size() > 1 && TOP.containsKey(path.get(0))
                ? TOP.get(path.get(0)) + " " + path.get(1) + setting(path, 2)
                : String.join(".", path);
    }

    private static String setting(List<String> path, int from) {
        return path.size() > from ? ", " + String.join(".", path.subList(from, path.size())) : "";
    }

    /** A change to a layout is a change to each table that has it. */
    private String users(List<String> path) {
        DatabaseRule database = isInDatabase(path, 5) && path.get(2).equals("layouts")
                ? rules.databases().get(path.get(1))
                : null;
        List<String> tables = Stream.ofNullable(database)
                .flatMap(owner -> owner.tables().values().stream())
                .filter(table -> table instanceof TableRule.Sharded sharded
                        && sharded.layout().equals(path.get(3)))
                .map(TableRule::name)
                .toList();
        return tables.isEmpty() ? "" : " (for " + String.join(", ", tables) + ")";
    }
}
