package io.shardline.catalog.flavor;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * MySQL's set of executed transactions. Parallel appliers leave gaps, so whole intervals are compared.
 *
 * @param intervals for each source and tag, the last number of each interval by its first
 */
record GtidSet(Map<String, NavigableMap<Long, Long>> intervals) implements LogPosition {
    /** Reads {@code uuid:1-5:7:tag:1-2,uuid:3} as the server prints it, with adjacent intervals already joined. */
    static GtidSet parse(String text) {
        Map<String, NavigableMap<Long, Long>> intervals = new HashMap<>();
        for (String source : text.split(",", -1)) {
            String[] parts = source.strip().split(":", -1);
            String tag = "";
            for (int i = 1; i < parts.length; i++) {
                if (Character.isDigit(parts[i].charAt(0))) {
                    String[] ends = parts[i].split("-", -1);
                    intervals
                            .computeIfAbsent(parts[0] + ":" + tag, key -> new TreeMap<>())
                            .put(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
                } else {
                    tag = parts[i];
                }
            }
        }
        return new GtidSet(intervals);
    }

    @Override
    public boolean covers(LogPosition other) {
        return other instanceof GtidSet wanted
                && wanted.intervals.entrySet().stream()
                        .allMatch(source -> source.getValue().entrySet().stream()
                                .allMatch(interval -> holds(source.getKey(), interval.getKey(), interval.getValue())));
    }

    private boolean holds(String source, long first, long last) {
        NavigableMap<Long, Long> own = intervals.get(source);
        Map.Entry<Long, Long> interval = own == null ? null : own.floorEntry(first);
        return interval != null && interval.getValue() >= last;
    }
}
