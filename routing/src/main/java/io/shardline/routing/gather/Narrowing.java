package io.shardline.routing.gather;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.StoredRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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

    /** Empty for a derivation that gave too many rows to be of use. */
    private final Map<Derivation, Optional<StoredRows>> derived = new IdentityHashMap<>();

    private final Map<KeyPath, Optional<Keys>> keys = new IdentityHashMap<>();

    Narrowing(Map<Input, Links> links, Dialect dialect) {
        this.links = links;
        this.dialect = dialect;
    }

    /** A copy, to come back to. */
    Narrowing copy() {
        Narrowing copy = new Narrowing(links, dialect);
        copy.fetched.putAll(fetched);
        copy.empty.addAll(empty);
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
    Map<SourceColumn, Keys> keysOf(Input input) {
        Map<SourceColumn, Keys> fewest = new LinkedHashMap<>();
        for (KeyPath path : paths(input)) {
            if (has(path.from())) {
                keys.computeIfAbsent(path, this::read)
                        .ifPresent(found -> fewest.merge(path.column(), found, (a, b) -> a.size() <= b.size() ? a : b));
            }
        }
        return fewest;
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
        return keysOf(input).values().stream().anyMatch(found -> found.size() == 0);
    }

    /** Whether waiting could give it further keys. */
    boolean awaitsKeys(Input input) {
        return paths(input).stream().anyMatch(path -> !has(path.from()));
    }

    /** Whether it is known to be small without counting. */
    boolean isPinned(Input input) {
        Set<String> listed = new HashSet<>();
        keysOf(input).forEach((column, found) -> {
            if (found.size() <= FEW_KEYS) {
                listed.add(column.name());
            }
        });
        return input.isPinned(listed);
    }

    boolean isRestricted(Input input) {
        return isFiltered(input) || !partners(input).isEmpty();
    }

    private boolean isFiltered(Input input) {
        return !input.filters().isEmpty() || !keysOf(input).isEmpty();
    }

    /** Those that restrict it, and have not given it their keys. */
    private List<Partner> partners(Input input) {
        return linksOf(input).partners().stream()
                .filter(partner -> isFiltered(partner.table()) && !gaveKeys(partner.table(), input))
                .toList();
    }

    private boolean gaveKeys(Input from, Input to) {
        return has(from)
                && paths(to).stream()
                        .anyMatch(path -> path.from().equals(from)
                                && keys.computeIfAbsent(path, this::read).isPresent());
    }

    List<Sql> keyConditions(Input input) {
        List<Sql> conditions = new ArrayList<>();
        keysOf(input).forEach((column, found) -> conditions.add(found.condition(input.nameOf(column))));
        return conditions;
    }

    /** All that is known of the rows that matter, besides its filters. */
    List<Sql> conditions(Input input) {
        List<Sql> conditions = keyConditions(input);
        if (!isPinned(input)) {
            partners(input).forEach(partner -> conditions.add(partner.condition(keyConditions(partner.table()))));
        }
        return conditions;
    }

    /** Changes whenever its {@link #conditions} do. */
    List<Integer> state(Input input) {
        return Stream.concat(
                        Stream.of(input), linksOf(input).partners().stream().map(Partner::table))
                .flatMap(each -> keysOf(each).values().stream())
                .map(Keys::size)
                .toList();
    }
}
