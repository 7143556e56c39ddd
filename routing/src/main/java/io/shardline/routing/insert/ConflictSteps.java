package io.shardline.routing.insert;

import com.google.common.collect.Lists;
import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A REPLACE, IGNORE or upsert on a table with global indexes. Which rows it stores is for the servers to say, so:
 *
 * <ol>
 *   <li>Claim each row's unique entries, and read back who holds them. No other transaction can now take them.
 *   <li>Send a row whose entry is held elsewhere to the holder's table, where the server will meet the conflict.
 *   <li>If rows that exist can change, lock and read them.
 *   <li>Write.
 *   <li>Read the rows as they now are, and make the entries agree.
 * </ol>
 *
 * <p>Where step 2 would not do, because a row would have to move, the claims are given up for {@link RowByRow}.
 */
final class ConflictSteps {
    private final LogicalTable table;
    private final Placement placement;

    private final Dialect dialect;

    private final Rows rows;
    private final IndexedRows given;
    private final ConflictKeys keys;
    private final IndexedColumns indexed;
    private final Rows.Placed home;
    private final Rows.Placed sent;
    private final Function<Rows.Placed, Route.Write> write;
    private final @Nullable FirstStoredId search;
    private final Supplier<Route> otherwise;

    /** For each physical table, the given rows that may meet a row in it. */
    private final Map<Integer, Set<RowImage>> visitors = new TreeMap<>();

    private final Map<GlobalIndex, List<RowImage>> claimed = new HashMap<>();
    private boolean givesUp;

    ConflictSteps(
            Given statement,
            Rows rows,
            ConflictKeys keys,
            Function<Rows.Placed, Route.Write> write,
            @Nullable FirstStoredId search,
            Supplier<Route> otherwise) {
        this.table = statement.table();
        this.placement = Objects.requireNonNull(table.placement());
        this.dialect = statement.tokens().dialect();
        this.rows = rows;
        this.given = new IndexedRows(statement.target(), rows, dialect);
        this.keys = keys;
        this.otherwise = otherwise;
        this.indexed = IndexedColumns.of(table);
        this.home = rows.place(placement);
        this.sent = new Rows.Placed(home.tables().clone(), home.slots().clone());
        this.write = write;
        this.search = search;
    }

    Route route() {
        if (keys.contested().stream().anyMatch(this::isSharedAcrossTables)) {
            return otherwise.get();
        }
        for (int row = 0; row < rows.count(); row++) {
            visit(home.tables()[row], row);
        }
        List<ShardStatement> claims = keys.contested().stream()
                .flatMap(index -> given.entries(index).claim().stream())
                .toList();
        return new Route.Atomic(claims.isEmpty() ? readBefore() : upkeep(claims, () -> readHolders(0)));
    }

    /** Whether rows of different tables give one value, so that it depends on the first what becomes of the second. */
    private boolean isSharedAcrossTables(GlobalIndex index) {
        Map<List<Key>, Integer> tableOfValue = new HashMap<>();
        for (int row = 0; row < rows.count(); row++) {
            RowImage image = given.images().get(row);
            if (!Entries.hasNull(image, index.columns())) {
                Integer other = tableOfValue.put(List.of(image.keys(index.placement(), dialect)), home.tables()[row]);
                if (other != null && other != home.tables()[row]) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Route upkeep(List<ShardStatement> statements, Supplier<Route> next) {
        return statements.isEmpty()
                ? next.get()
                : new Route.Applied(Route.Write.upkeepOnly(statements), false, done -> next.get());
    }

    private void visit(int physical, int row) {
        visitors.computeIfAbsent(physical, none -> new LinkedHashSet<>())
                .add(given.images().get(row));
    }

    private Route readHolders(int position) {
        if (position == keys.contested().size()) {
            return readBefore();
        }
        GlobalIndex index = keys.contested().get(position);
        Entries entries = given.entries(index);
        return fetch(entries.lock(), "the holders of " + index, fetched -> {
            List<RowImage> holders =
                    fetched.stream().map(entries.columns()::read).distinct().toList();
            claimed.put(index, holders);
            follow(index, holders);
            return readHolders(position + 1);
        });
    }

    private void follow(GlobalIndex index, List<RowImage> holders) {
        Map<List<Key>, Integer> tableOfValue = new HashMap<>();
        for (RowImage holder : holders) {
            int physical = placement.tableOf(holder.keys(placement, dialect));
            // Values that differ only in trailing spaces or zeros have one key.
            Integer other = tableOfValue.put(List.of(holder.keys(index.placement(), dialect)), physical);
            givesUp |= other != null && other != physical;
        }
        for (int row = 0; row < rows.count(); row++) {
            RowImage image = given.images().get(row);
            if (!Entries.hasNull(image, index.columns())) {
                int holder = Objects.requireNonNull(tableOfValue.get(List.of(image.keys(index.placement(), dialect))));
                visit(holder, row);
                // The row may now change one that has another shard key.
                sent.slots()[row] = ShardStatement.NO_KEY;
                // An entry that points home may be the row's own claim, so it never calls the row back.
                if (holder != home.tables()[row]) {
                    givesUp |= !keys.mayRedirect(index);
                    sent.tables()[row] = sent.tables()[row] == home.tables()[row] ? holder : sent.tables()[row];
                }
            }
        }
    }

    private Route readBefore() {
        if (givesUp) {
            return release(keys.contested(), new ArrayList<>());
        }
        if (!keys.changesEntries()) {
            return write(Set.of());
        }
        return fetch(queries(keys.given()), "the conflicting rows", fetched -> write(images(fetched)));
    }

    /** Deletes the entries that were claimed and that no row has. */
    private Route release(List<GlobalIndex> remaining, List<ShardStatement> deletions) {
        if (remaining.isEmpty()) {
            return upkeep(deletions, otherwise);
        }
        GlobalIndex index = remaining.get(0);
        List<RowImage> holders = claimed.getOrDefault(index, List.of());
        visitors.clear();
        holders.forEach(holder -> visitors.computeIfAbsent(
                        placement.tableOf(holder.keys(placement, dialect)), none -> new LinkedHashSet<>())
                .add(holder));
        return fetch(queries(List.of(index.columns())), "the rows that hold entries", fetched -> {
            deletions.addAll(new Entries(index, holders, dialect)
                    .withoutKeysOf(new Entries(index, images(fetched), dialect))
                    .delete());
            return release(remaining.subList(1, remaining.size()), deletions);
        });
    }

    private Route write(Set<RowImage> before) {
        Route.Write written = write.apply(sent);
        return new Route.Applied(
                written,
                true,
                reply -> fetch(
                        queries(keys.all()),
                        "the written rows",
                        fetched -> upkeep(
                                mend(before, images(fetched)),
                                () -> search == null ? reply.done() : search.after(written, reply))));
    }

    private List<ShardStatement> mend(Set<RowImage> before, Set<RowImage> after) {
        List<ShardStatement> statements = new ArrayList<>();
        for (GlobalIndex index : table.completeIndexes()) {
            List<RowImage> known = new ArrayList<>(claimed.getOrDefault(index, List.of()));
            known.addAll(before);
            Entries held = new Entries(index, known, dialect);
            Entries wanted = new Entries(index, after, dialect);
            statements.addAll(held.without(wanted).delete());
            Entries missing = wanted.without(held);
            // Without a first reading, rows that were there all along cannot be told from new ones.
            statements.addAll(keys.changesEntries() ? missing.insert() : missing.claim());
        }
        return statements;
    }

    /** Each row of the result ends with the index of its table. */
    private List<ShardStatement> queries(List<List<String>> byKeys) {
        List<ShardStatement> statements = new ArrayList<>();
        visitors.forEach((position, visiting) -> {
            PhysicalTable physical = table.physicalTables().get(position);
            for (List<String> key : byKeys) {
                List<RowImage> whole = visiting.stream()
                        .filter(row -> !Entries.hasNull(row, key))
                        .toList();
                for (List<RowImage> some : Lists.partition(whole, Entries.VALUES_PER_CONDITION)) {
                    // Only this statement's rows have a generated key, and a lock on its gap would stop other inserts.
                    String sql = Entries.query(
                            indexed.selectList(null) + ", " + position,
                            Entries.nameOf(physical),
                            IndexedColumns.matching(key, some),
                            keys.given().contains(key));
                    statements.add(Entries.statement(physical, sql, ShardStatement.NO_KEY, dialect));
                }
            }
        });
        return statements;
    }

    private Set<RowImage> images(List<List<byte @Nullable []>> fetched) {
        Set<RowImage> images = new LinkedHashSet<>();
        for (List<byte @Nullable []> fields : fetched) {
            RowImage row = indexed.read(fields);
            byte[] found = Objects.requireNonNull(fields.get(fields.size() - 1));
            if (placement.tableOf(row.keys(placement, dialect))
                    != Integer.parseInt(new String(found, StandardCharsets.US_ASCII))) {
                throw ErrorCode.INTERNAL.exception("a row of '" + table.name() + "' would lie in the wrong table");
            }
            images.add(row);
        }
        return images;
    }

    private static Route fetch(
            List<ShardStatement> statements, String purpose, Function<List<List<byte @Nullable []>>, Route> next) {
        return statements.isEmpty()
                ? next.apply(List.of())
                : Route.Fetch.of(statements, ReadMode.PRIMARY, true, purpose, next);
    }
}
