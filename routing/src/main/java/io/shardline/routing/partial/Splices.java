package io.shardline.routing.partial;

import io.shardline.routing.model.Span;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Replacements for spans of the client's statement. One that lies inside another does not count there. */
final class Splices {
    private record Splice(int end, Fragment sql) {}

    private final NavigableMap<Integer, Splice> byStart = new TreeMap<>();

    void replace(Span span, Fragment sql) {
        byStart.put(span.from(), new Splice(span.to(), sql));
    }

    boolean touches(Span span) {
        return !byStart.subMap(span.from(), span.to()).isEmpty();
    }

    /** The span with the replacements made so far. */
    Fragment copy(Span span) {
        List<Fragment> pieces = new ArrayList<>();
        int at = span.from();
        for (Map.Entry<Integer, Splice> entry :
                byStart.subMap(span.from(), span.to()).entrySet()) {
            if (entry.getKey() >= at) {
                if (entry.getKey() > at) {
                    pieces.add(Fragment.copy(new Span(at, entry.getKey())));
                }
                pieces.add(entry.getValue().sql());
                at = entry.getValue().end();
            }
        }
        if (at < span.to()) {
            pieces.add(Fragment.copy(new Span(at, span.to())));
        }
        return Fragment.join(" ", pieces);
    }
}
