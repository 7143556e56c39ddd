package io.shardline.routing.schema;

import io.shardline.config.Slice;
import io.shardline.config.SplitRule;
import java.time.LocalDate;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The physical tables of a table that is split by date. */
public final class Slices {
    private final SplitRule rule;
    private final List<PhysicalTable> stems;
    private final SortedMap<LocalDate, Slice> dated;

    /**
     * @param stems the tables that its layout would give it
     * @param recorded the names in the copies of its record. Where they disagree, a period is live.
     */
    Slices(SplitRule rule, List<PhysicalTable> stems, Collection<String> recorded) {
        this(rule, stems, new TreeMap<>());
        for (String name : recorded) {
            Slice slice = Slice.dated(name, rule.every());
            if (slice instanceof Slice.Live live) {
                dated.put(live.period(), live);
            } else if (slice instanceof Slice.Retired retired) {
                dated.putIfAbsent(retired.period(), retired);
            }
        }
    }

    private Slices(SplitRule rule, List<PhysicalTable> stems, SortedMap<LocalDate, Slice> dated) {
        this.rule = rule;
        this.stems = stems;
        this.dated = dated;
    }

    public SplitRule rule() {
        return rule;
    }

    /** Its live and retired periods. */
    public SortedMap<LocalDate, Slice> dated() {
        return Collections.unmodifiableSortedMap(dated);
    }

    /** The same table with other periods. */
    public Slices having(SortedMap<LocalDate, Slice> periods) {
        return new Slices(rule, stems, new TreeMap<>(periods));
    }

    public List<LocalDate> live() {
        return dated.keySet().stream()
                .filter(period -> dated.get(period) instanceof Slice.Live)
                .toList();
    }

    public List<Slice.Retired> retired() {
        return dated.values().stream()
                .filter(Slice.Retired.class::isInstance)
                .map(Slice.Retired.class::cast)
                .toList();
    }

    /** How many tables each slice has. */
    public int width() {
        return stems.size();
    }

    /** Whether one of its slices has, or could have, this name. */
    public boolean covers(String name) {
        String stem = Slice.stem(name);
        return stems.stream().anyMatch(table -> table.name().equals(stem));
    }

    public List<PhysicalTable> tables(Slice slice) {
        String suffix = slice.suffix(rule.every());
        return IntStream.range(0, stems.size())
                .mapToObj(index -> new PhysicalTable(
                        stems.get(index).shard(),
                        stems.get(index).name() + suffix,
                        stems.get(index).logicalName(),
                        // For the marks on constraints, which must differ in a schema.
                        slice == Slice.Fixed.UNDATED ? stems.get(index).number() : number(slice, index)))
                .toList();
    }

    /** Small enough for a mark, and the same for a period whether it is live or retired. */
    private int number(Slice slice, int index) {
        LocalDate period = slice instanceof Slice.Live live
                ? live.period()
                : slice instanceof Slice.Retired retired ? retired.period() : null;
        long place = period == null ? 1 : 2 + Math.floorMod(period.toEpochDay(), Integer.MAX_VALUE / stems.size() - 3);
        return (int) (place * stems.size() + index);
    }

    /** Those that hold the table's rows, in the order of its placement. */
    public List<PhysicalTable> serving() {
        return tables(Slice.Fixed.UNDATED, Slice.Live.class);
    }

    /** Those that only schema changes reach. */
    public List<PhysicalTable> aside() {
        return tables(Slice.Fixed.SPARE, Slice.Retired.class);
    }

    private List<PhysicalTable> tables(Slice first, Class<? extends Slice> kind) {
        return Stream.concat(Stream.of(first), dated.values().stream().filter(kind::isInstance))
                .flatMap(slice -> tables(slice).stream())
                .toList();
    }
}
