package io.shardline.routing.insert;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.KeyColumn;
import java.util.List;
import java.util.stream.Collectors;

/** The columns that a statement gives values for. Positions count a row's values, and are -1 for other columns. */
final class Columns {
    private final List<String> names;
    private final String quoted;
    private final int id;

    Columns(List<String> names, Target target) {
        this.names = names;
        this.quoted = quoted(names);
        KeyColumn idColumn = target.id();
        this.id = idColumn == null ? -1 : position(idColumn.name());
    }

    static String quoted(List<String> names) {
        return names.stream().map(SqlText::quoteName).collect(Collectors.joining(","));
    }

    List<String> names() {
        return names;
    }

    /** The names as a column list spells them. */
    String quoted() {
        return quoted;
    }

    int position(String name) {
        for (int position = 0; position < names.size(); position++) {
            if (names.get(position).equalsIgnoreCase(name)) {
                return position;
            }
        }
        return -1;
    }

    /** The position of the AUTO_INCREMENT column. */
    int id() {
        return id;
    }
}
