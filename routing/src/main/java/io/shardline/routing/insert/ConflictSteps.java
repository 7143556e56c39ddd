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
import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.transfer.Counts;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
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
 * <p>If every claim is new, step 2 has nothing to do; and if every row is then inserted, the entries are known without
 * step 5. Where step 2 would not do, because a row would have to move, the claims are given up and that row is set apart.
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
    private final boolean countsMatchedRows;

    /** Runs the statement in parts, given the rows that must each begin one. */
    private final Function<BitSet, Route> inParts;

    /** For each physical table, the given rows that may meet a row in it. */
    private final Map<Integer, Set<RowImage>> visitors = new TreeMap<>();

    private final Map<GlobalIndex, List<RowImage>> claimed = new HashMap<>();
    private final BitSet apart = new BitSet();

    ConflictSteps(
            Given statement,
            Rows rows,
            ConflictKeys keys,
            Function<Rows.Placed, Route.Write> write,
            @Nullable FirstStoredId search,
            Function<BitSet, Route> inParts) {
        this.table = statement.table();
        this.placement = Objects.requireNonNull(table.placement());
        this.dialect = statement.tokens().dialect();
        this.rows = rows;
        this.given = new IndexedRows(statement.target(), rows, dialect);
        this.keys = keys;
        this.inParts = inParts;
        this.countsMatchedRows = statement.session().countsMatchedRows();
        this.indexed = IndexedColumns.of(table);
        this.home = rows.place(placement);
        this.sent = new Rows.Placed(home.tables().clone(), home.slots().clone());
        this.write = write;
        this.search = search;
    }

    Route route() {
        BitSet repeats = repeatsAcrossTables();
        if (!repeats.isEmpty()) {
            return inParts.apply(repeats);
        }
        for (int row = 0; row < rows.count(); row++) {
            visit(home.tables()[row], row);
        }
        List<Entries> wanted = keys.contested().stream().map(given::entries).toList();
        List<ShardStatement> claims =
                wanted.stream().flatMap(entries -> entries.claim().stream()).toList();
        if (claims.isEmpty()) {
            return new Route.Atomic(readBefore(true));
        }
        Route claim = new Route.Write(claims, false, 0, null, false, false, List.of(), WriteReply.PLAIN);
        return new Route.Atomic(new Route.Applied(
                claim,
                false,
                reply -> areNew(wanted, reply)
                        ? readBefore(true)
                        : readHolders(
                                0,
                                () -> apart.isEmpty()
                                        ? readBefore(false)
                                        : release(keys.contested(), new ArrayList<>()))));
    }

    /** Where matched rows count, only the text tells them from new ones, and a statement of one row has none. */
    private boolean areNew(List<Entries> claims, Changed reply) {
        return reply.affectedRows() == claims.stream().mapToLong(Entries::size).sum()
                && (!countsMatchedRows
                        || (Counts.of(reply.info())[1] == 0 && claims.stream().noneMatch(Entries::insertsOneAlone)));
    }

    /**
     * Cuts the rows wherever one repeats a value that a row of another table has given since the last cut. What becomes of
     * it depends on what became of that row.
     */
    private BitSet repeatsAcrossTables() {
        BitSet cuts = new BitSet();
        Map<List<Object>, Integer> rowOfValue = new HashMap<>();
        for (int row = 0; rows.count() > 1 && row < rows.count(); row++) {
            RowImage image = given.images().get(row);
            for (GlobalIndex index : keys.contested()) {
                Integer earlier = Entries.hasNull(image, index.columns())
                        ? null
                        : rowOfValue.put(List.of(index, List.of(image.keys(index.placement(), dialect))), row);
                if (earlier != null && earlier >= cuts.length() - 1 && home.tables()[earlier] != home.tables()[row]) {
                    cuts.set(row);
                }
            }
        }
        return cuts;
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

    private Route readHolders(int position, Supplier<Route> next) {
        if (position == keys.contested().size()) {
            return next.get();
        }
        GlobalIndex index = keys.contested().get(position);
        Entries entries = given.entries(index);
        return fetch(entries.lock(), "the holders of " + index, fetched -> {
            List<RowImage> holders =
                    fetched.stream().map(entries.columns()::read).distinct().toList();
            claimed.put(index, holders);
            follow(index, holders);
            return readHolders(position + 1, next);
        });
    }

    private void follow(GlobalIndex index, List<RowImage> holders) {
        boolean mayRedirect = keys.mayRedirect(index);
        Map<List<Key>, Integer> tableOfValue = new HashMap<>();
        for (RowImage holder : holders) {
            int physical = placement.tableFor(holder.keys(placement, dialect));
            // Values that differ only in trailing spaces or zeros have one key.
            Integer other = tableOfValue.put(List.of(holder.keys(index.placement(), dialect)), physical);
            if (other != null && other != physical) {
                apart.set(0, rows.count() + 1);
            }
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
                    if (!mayRedirect) {
                        apart.set(row, row + 2);
                    }
                    sent.tables()[row] = sent.tables()[row] == home.tables()[row] ? holder : sent.tables()[row];
                }
            }
        }
    }

    /** @param allNew whether every claim is new, and the holders have not been read */
    private Route readBefore(boolean allNew) {
        if (!keys.changesEntries() || (allNew && keys.areAllContested())) {
            return write(Set.of(), allNew);
        }
        return fetch(queries(keys.given()), "the conflicting rows", fetched -> write(images(fetched), allNew));
    }

    /** Deletes the entries that were claimed and that no row has. */
    private Route release(List<GlobalIndex> remaining, List<ShardStatement> deletions) {
        if (remaining.isEmpty()) {
            return upkeep(deletions, () -> inParts.apply(apart));
        }
        GlobalIndex index = remaining.get(0);
        List<RowImage> holders = claimed.getOrDefault(index, List.of());
        visitors.clear();
        holders.forEach(holder -> visitors.computeIfAbsent(
                        placement.tableFor(holder.keys(placement, dialect)), none -> new LinkedHashSet<>())
                .add(holder));
        return fetch(queries(List.of(index.columns())), "the rows that hold entries", fetched -> {
            deletions.addAll(new Entries(index, holders, dialect)
                    .withoutKeysOf(new Entries(index, images(fetched), dialect))
                    .delete());
            return release(remaining.subList(1, remaining.size()), deletions);
        });
    }

    private Route write(Set<RowImage> before, boolean allNew) {
        Route.Write written = write.apply(sent);
        return new Route.Applied(written, true, reply -> {
            if (allNew && keys.showsAllInserted(reply)) {
                List<ShardStatement> unclaimed = table.completeIndexes().stream()
                        .filter(index -> !keys.contested().contains(index))
                        .flatMap(index -> given.entries(index).insert().stream())
                        .toList();
                return upkeep(unclaimed, () -> search == null ? reply.done() : search.done(search.first(), reply));
            }
            Supplier<Route> readAfter = () -> fetch(
                    queries(keys.all()),
                    "the written rows",
                    fetched -> upkeep(
                            mend(before, images(fetched)),
                            () -> search == null ? reply.done() : search.after(written, reply)));
            return allNew ? readHolders(0, readAfter) : readAfter.get();
        });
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
