package io.shardline.routing.insert;

import com.google.common.collect.Lists;
import io.shardline.config.ReadMode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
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
 */
final class ConflictSteps {
    private final Target target;
    private final LogicalTable table;
    private final Placement placement;
    private final Tokens tokens;
    private final Dialect dialect;
    private final boolean updates;
    private final Rows rows;
    private final IndexedRows given;
    private final ConflictKeys keys;
    private final IndexedColumns indexed;
    private final Rows.Placed home;
    private final Rows.Placed sent;
    private final Function<Rows.Placed, Route.Write> write;
    private final @Nullable FirstStoredId search;

    /** For each physical table, the given rows that may meet a row in it. */
    private final Map<Integer, Set<RowImage>> visitors = new TreeMap<>();

    private final Map<GlobalIndex, List<RowImage>> claimed = new HashMap<>();

    ConflictSteps(
            Target target,
            Body body,
            Rows rows,
            Function<Rows.Placed, Route.Write> write,
            @Nullable FirstStoredId search) {
        this.target = target;
        this.table = target.table();
        this.placement = Objects.requireNonNull(table.placement());
        this.tokens = body.tokens();
        this.dialect = tokens.dialect();
        this.updates = !body.updates().isEmpty();
        this.rows = rows;
        this.given = new IndexedRows(target, rows, dialect);
        this.keys = new ConflictKeys(target, body, rows);
        this.indexed = IndexedColumns.of(table);
        this.home = rows.place(placement);
        this.sent = new Rows.Placed(home.tables().clone(), home.slots().clone());
        this.write = write;
        this.search = search;
    }

    Route route(SessionView session) {
        keys.checkValues(given.images(), dialect);
        // Without gap locks, a conflicting row could arrive between steps 3 and 4, and its entries be left behind.
        if (keys.changesEntries() && keys.given().size() > keys.contested().size() && !session.locksGaps()) {
            throw keys.refusal("can change indexed columns under READ COMMITTED");
        }
        for (int row = 0; row < rows.count(); row++) {
            visit(home.tables()[row], row);
        }
        List<ShardStatement> claims = keys.contested().stream()
                .flatMap(index -> given.entries(index).claim().stream())
                .toList();
        return new Route.Atomic(
                claims.isEmpty()
                        ? readBefore()
                        : new Route.Then(Route.Write.upkeepOnly(claims), done -> readHolders(0)));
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
            Integer other = tableOfValue.put(List.of(holder.keys(index.placement(), dialect)), physical);
            if (other != null && other != physical) {
                throw keys.refusal("gives values that differ only in trailing spaces or zeros");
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
                if (holder != home.tables()[row] && sent.tables()[row] == home.tables()[row]) {
                    redirect(row, holder, index);
                }
            }
        }
    }

    private void redirect(int row, int holder, GlobalIndex index) {
        if (tokens.is(0, "REPLACE")) {
            throw keys.refusal("would move a row to another shard key");
        }
        // An upsert updates the row that it meets first: by the primary key, and after that in an order of the
        // server's.
        boolean first = target.schema().isPrimary(index.columns())
                || target.schema().uniqueKeys().stream()
                        .allMatch(key ->
                                key.equals(index.columns()) || key.stream().anyMatch(rows::generatesAll));
        if (updates && !first) {
            throw keys.refusal("may conflict with rows on several shards");
        }
        sent.tables()[row] = holder;
    }

    private Route readBefore() {
        if (!keys.changesEntries()) {
            return write(Set.of());
        }
        return fetch(queries(keys.given()), "the conflicting rows", fetched -> write(images(fetched)));
    }

    private Route write(Set<RowImage> before) {
        Route.Write written = write.apply(sent);
        return new Route.Then(
                written,
                affected -> fetch(queries(keys.all()), "the written rows", fetched -> {
                    List<ShardStatement> upkeep = mend(before, images(fetched));
                    return search == null ? Route.Write.upkeepOnly(upkeep) : search.after(written, upkeep);
                }));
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
                throw keys.refusal("would move a row to another shard key");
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
