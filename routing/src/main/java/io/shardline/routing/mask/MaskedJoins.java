package io.shardline.routing.mask;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds the masked columns that a statement joins with each other. A wrong guess costs only time. */
final class MaskedJoins {
    private MaskedJoins() {}

    /** By name, in any case. */
    static Set<String> columns(Tokens tokens, Collection<MaskedTable> tables) {
        Map<String, String> byAlias = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        tables.forEach(table -> table.masks().keySet().forEach(column -> byAlias.put(column, column)));
        Set<String> joined = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        int endOfUsing = 0;
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.is(i, "NATURAL")) {
                return byAlias.keySet();
            } else if (tokens.is(i, "USING") && tokens.is(i + 1, "(")) {
                endOfUsing = tokens.closing(i + 1);
            }
            String column = Syntax.isName(tokens, i) ? byAlias.get(tokens.name(i)) : null;
            if (column == null) {
                continue;
            }
            int next = tokens.is(i + 1, "AS") ? i + 2 : i + 1;
            if (i < endOfUsing) {
                joined.add(column);
            } else if ((tokens.is(next, "=") || tokens.is(next, "<=>")) && Syntax.isName(tokens, next + 1)) {
                String other = byAlias.get(tokens.name(Syntax.endOfName(tokens, next + 1) - 1));
                if (other != null) {
                    joined.add(column);
                    joined.add(other);
                }
            } else if (Syntax.isName(tokens, next) && (tokens.is(next + 1, ",") || tokens.is(next + 1, "FROM"))) {
                byAlias.putIfAbsent(tokens.name(next), column);
            }
        }
        return joined;
    }
}
