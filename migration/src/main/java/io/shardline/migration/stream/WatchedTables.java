package io.shardline.migration.stream;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The watched tables of one server, by the names that its log gives them. */
final class WatchedTables {
    record Name(String schema, String table) {
        @Override
        public String toString() {
            return schema + "." + table;
        }
    }

    private final boolean foldsCase;
    private final List<Watch> watches;
    private final ListMultimap<Name, Integer> watchers = ArrayListMultimap.create();

    private final Set<String> schemas = new HashSet<>();

    WatchedTables(String server, boolean foldsCase, List<Watch> watches) {
        this.foldsCase = foldsCase;
        this.watches = watches;
        for (int index = 0; index < watches.size(); index++) {
            Dataset source = watches.get(index).source();
            for (Part part : source.parts()) {
                if (part.server().equals(server)) {
                    Name live = name(part);
                    Name fenced = name(source.fenced(part));
                    watchers.put(live, index);
                    schemas.add(live.schema());
                    if (!fenced.equals(live)) {
                        watchers.put(fenced, index);
                    }
                }
            }
        }
    }

    private Name name(Part part) {
        return name(part.schema(), part.table());
    }

    Name name(String schema, String table) {
        return new Name(fold(schema), fold(table));
    }

    private String fold(String name) {
        return foldsCase ? name.toLowerCase(Locale.ROOT) : name;
    }

    /** The indexes of the watches that cover a table. */
    List<Integer> watchers(Name table) {
        return watchers.containsKey(table) ? watchers.get(table) : List.of();
    }

    Watch watch(int index) {
        return watches.get(index);
    }

    boolean includes(Name table) {
        return watchers.containsKey(table);
    }

    boolean includesSchema(String schema) {
        return schemas.contains(fold(schema));
    }
}
