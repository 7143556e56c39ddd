package io.shardline.routing.analysis;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns of a table or a join, in the order of {@code *}. */
final class Columns {
    static final Columns NONE = new Columns(List.of(), true);
    static final Columns UNKNOWN = new Columns(List.of(), false);

    private final List<SourceColumn> all;
    private final boolean complete;
    private final Map<String, List<SourceColumn>> byName = new HashMap<>();

    /** @param complete false if there may be further columns, whose names are not known */
    Columns(List<SourceColumn> all, boolean complete) {
        this.all = all;
        this.complete = complete;
        all.forEach(column -> byName.computeIfAbsent(key(column.name()), name -> new ArrayList<>())
                .add(column));
    }

    private static String key(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    List<SourceColumn> all() {
        return all;
    }

    boolean complete() {
        return complete;
    }

    /** What {@code *} stands for; null if that is not known. */
    @Nullable
    List<SourceColumn> star() {
        return complete ? all.stream().filter(SourceColumn::visible).toList() : null;
    }

    /** The column of this name, if there is exactly one. */
    @Nullable
    SourceColumn only(String name) {
        List<SourceColumn> found = byName.getOrDefault(key(name), List.of());
        return found.size() == 1 ? found.get(0) : null;
    }

    /** The servers ignore accents in some lookups, so nothing is certain of a name that is not ASCII. */
    boolean mayHave(String name) {
        return !complete
                || byName.containsKey(key(name))
                || !CharMatcher.ascii().matchesAllOf(name);
    }
}
