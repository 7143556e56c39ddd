package io.shardline.routing.gather;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one execution has fetched so far, and what that tells about the other inputs. */
final class Narrowing {
    /** So few keys of a unique column or shard key leave few rows. */
    private static final int FEW_KEYS = 1000;

    private final Map<Input, Links> links;
    private final Dialect dialect;
    private final Map<Input, Fetched> fetched = new LinkedHashMap<>();
    private final Set<Input> empty = new HashSet<>();

    /** The tables that were fetched without any condition. */
    private final Set<KeySource> whole = new HashSet<>();

    /** Empty for a derivation that gave too many rows to be of use. */
    private final IdentityHashMap<Derivation, Optional<StoredRows>> derived = new IdentityHashMap<>();

    private final IdentityHashMap<KeyPath, Optional<Keys>> keys = new IdentityHashMap<>();

    Narrowing(Map<Input, Links> links, Dialect dialect) {
        this.links = links;
        this.dialect = dialect;
    }

    /** A copy, to come back to. */
    Narrowing copy() {
        Narrowing copy = new Narrowing(links, dialect);
        copy.fetched.putAll(fetched);
        copy.empty.addAll(empty);
        copy.whole.addAll(whole);
        copy.derived.putAll(derived);
        copy.keys.putAll(keys);
        return copy;
    }

    Map<Input, Fetched> fetched() {
        return fetched;
    }

    void add(Input input, Fetched rows) {
        fetched.put(input, rows);
    }

    /** The same for rows that were asked for by its {@link #conditions} alone. */
    void addAll(Map<Input, Fetched> rows) {
        rows.keySet().stream()
                .filter(input -> input instanceof TableInput
                        && !isFiltered(input)
                        && partners(input).isEmpty())
                .toList()
                .forEach(whole::add);
        fetched.putAll(rows);
    }

    void add(Derivation derivation, @Nullable StoredRows rows) {
        derived.put(derivation, Optional.ofNullable(rows));
    }

    /** Notes that a table has no rows that matter, without asking. */
    void addEmpty(Input input) {
        empty.add(input);
    }

    boolean has(KeySource source) {
        return source instanceof Derivation derivation
                ? derived.containsKey(derivation)
                : fetched.containsKey(source) || empty.contains(source);
    }

    List<KeyPath> paths(Input input) {
        return linksOf(input).paths();
    }

    private Links linksOf(Input input) {
        return links.getOrDefault(input, Links.NONE);
    }

    /** For each column that has been given keys, the fewest. */
    private Map<SourceColumn, Keys> keysOf(Input input, Predicate<KeySource> from) {
        Map<SourceColumn, Keys> fewest = new LinkedHashMap<>();
        for (KeyPath path : paths(input)) {
            if (has(path.from()) && from.test(path.from())) {
                keys.computeIfAbsent(path, this::read)
                        .ifPresent(found -> fewest.merge(path.column(), found, (a, b) -> a.size() <= b.size() ? a : b));
            }
        }
        return fewest;
    }

    /** Those of a whole table are left out: as a rule every row has one of them. */
    private Map<SourceColumn, Keys> selectiveKeys(Input input) {
        return keysOf(input, from -> !whole.contains(from));
    }

    private Optional<Keys> read(KeyPath path) {
        if (empty.contains(path.from())) {
            return Optional.of(new Keys(List.of()));
        }
        Optional<StoredRows> rows = path.from() instanceof Derivation derivation
                ? Objects.requireNonNull(derived.get(derivation))
                : Optional.of(Objects.requireNonNull(fetched.get(path.from())).rows());
        return rows.map(stored -> Keys.of(path, stored, dialect));
    }

    boolean hasNoKeys(Input input) {
        return keysOf(input, any -> true).values().stream().anyMatch(found -> found.size() == 0);
    }

    /** Whether waiting could give it further keys. */
    boolean awaitsKeys(Input input) {
        return paths(input).stream().anyMatch(path -> !has(path.from()));
    }

    /** Whether it is known to be small without counting. */
    boolean isPinned(Input input) {
        return input.isPinned(selectiveKeys(input).entrySet().stream()
                .filter(each -> each.getValue().size() <= FEW_KEYS)
                .map(each -> each.getKey().name())
                .collect(Collectors.toSet()));
    }

    boolean isRestricted(Input input) {
        return isFiltered(input) || partners(input).stream().anyMatch(partner -> !partner.isSharded());
    }

    private boolean isFiltered(Input input) {
        return !input.filters().stream().allMatch(Filter::constant) || hasSelectiveKeys(input);
    }

    boolean hasSelectiveKeys(Input input) {
        return !selectiveKeys(input).isEmpty();
    }

    /** Those that restrict it, and have not given it their keys. */
    List<Partner> partners(Input input) {
        return linksOf(input).partners().stream()
                .filter(partner -> isFiltered(partner.table())
                        && keysOf(input, partner.table()::equals).isEmpty())
                .toList();
    }

    List<Sql> keyConditions(Input input) {
        List<Sql> conditions = new ArrayList<>();
        keysOf(input, any -> true)
                .forEach((column, found) -> conditions.add(
                        takesRange(input, column)
                                ? found.integerCondition(input.nameOf(column))
                                : found.condition(input.nameOf(column))));
        return conditions;
    }

    /** The router deals out a list of shard keys, and a range would lock the gaps between the rows. */
    private static boolean takesRange(Input input, SourceColumn column) {
        ColumnSchema type = column.schema();
        return input instanceof TableInput table
                && !table.locks()
                && type != null
                && Keys.isInteger(type)
                && Stream.ofNullable(table.table().placement())
                        .flatMap(placement -> placement.columns().stream())
                        .noneMatch(placing -> placing.name().equalsIgnoreCase(type.name()));
    }

    /**
     * All that is known of the rows that matter, besides its filters.
     *
     * @param joining whether the shards may join large tables for it, which a LIMIT may not cut short
     */
    List<Sql> conditions(Input input, boolean joining) {
        List<Sql> conditions = keyConditions(input);
        for (Partner partner : isPinned(input) ? List.<Partner>of() : partners(input)) {
            if (joining || !partner.isSharded()) {
                conditions.add(partner.condition(keyConditions(partner.table())));
            }
        }
        return conditions;
    }

    /** Changes whenever it is given selective keys. */
    List<Integer> state(Input input) {
        return selectiveKeys(input).values().stream().map(Keys::size).toList();
    }
}
