package io.shardline.routing.schema;

import com.google.common.collect.Streams;
import io.shardline.config.Slice;
import io.shardline.config.SplitRule;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The physical tables of a table that is split by date. */
public final class Slices {
    private final SplitRule rule;
    private final List<PhysicalTable> ruledStems;
    private final List<PhysicalTable> stems;
    private final SortedMap<LocalDate, Slice> dated;

    /**
     * @param ruledStems the tables that its layout would give it
     * @param recorded none; or the names of its undated tables, in order, and then the others in the copies of its
     *     record. Where those disagree, a period is live.
     */
    Slices(SplitRule rule, List<PhysicalTable> ruledStems, List<String> recorded) {
        this(rule, ruledStems, recorded.isEmpty() ? ruledStems : stems(ruledStems, recorded), new TreeMap<>());
        for (String name : recorded) {
            Slice slice = Slice.dated(name, rule.every());
            if (slice instanceof Slice.Live live) {
                dated.put(live.period(), live);
            } else if (slice instanceof Slice.Retired retired) {
                dated.putIfAbsent(retired.period(), retired);
            }
        }
    }

    private Slices(
            SplitRule rule,
            List<PhysicalTable> ruledStems,
            List<PhysicalTable> stems,
            SortedMap<LocalDate, Slice> dated) {
        this.rule = rule;
        this.ruledStems = ruledStems;
        this.stems = stems;
        this.dated = dated;
    }

    private static List<PhysicalTable> stems(List<PhysicalTable> ruled, List<String> undated) {
        return Streams.zip(
                        ruled.stream(),
                        undated.stream(),
                        (table, name) -> new PhysicalTable(
                                table.shard(),
                                Objects.requireNonNull(Slice.stem(name)),
                                table.logicalName(),
                                table.number()))
                .toList();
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
        return new Slices(rule, ruledStems, stems, new TreeMap<>(periods));
    }

    /** The same by the names that the rules give, which resharding may have changed since. */
    public Slices ruled() {
        return new Slices(rule, ruledStems, ruledStems, dated);
    }

    public boolean hasOwnNames() {
        return !stems.equals(ruledStems);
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

    /** Those, and among them the retired ones. */
    List<PhysicalTable> withRetired() {
        return tables(Slice.Fixed.UNDATED, Slice.class);
    }

    /** All, in the order of the table's record. */
    public List<PhysicalTable> defined() {
        return Stream.concat(serving().stream(), tables(Slice.Fixed.SPARE, Slice.Retired.class).stream())
                .toList();
    }

    private List<PhysicalTable> tables(Slice first, Class<? extends Slice> kind) {
        return Stream.concat(Stream.of(first), dated.values().stream().filter(kind::isInstance))
                .flatMap(slice -> tables(slice).stream())
                .toList();
    }
}
