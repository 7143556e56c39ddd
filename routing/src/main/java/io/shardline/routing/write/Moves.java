package io.shardline.routing.write;

import com.google.common.collect.Lists;
import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.index.IndexUpkeep;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.ExplicitIds;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.transfer.TableCopy;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Updates one batch whose new keys the proxy must know. A server runs the UPDATE on a {@linkplain TableCopy copy} of the
 * whole rows, in their order. Those that still belong where they lie are then given their new values; the others are
 * deleted, and inserted where they belong. Foreign keys judge either as they would the UPDATE.
 */
final class Moves {
    private static final int MAX_CHARACTERS = 1 << 20;

    /** One row, as the copy's select list gives it before and after. */
    private record Move(
            FoundRow found,
            int position,
            List<byte @Nullable []> before,
            List<byte @Nullable []> after,
            RowImage image) {

        boolean changes(int column) {
            return !Arrays.equals(before.get(column), after.get(column));
        }
    }

    private final ChangedTable target;
    private final List<ColumnSchema> columns;
    private final List<FoundRow> batch;
    private final Execution execution;
    private final Dialect dialect;
    private final Outcome outcome;
    private final TableCopy copy;
    private final List<ShardStatement> statements = new ArrayList<>();

    Moves(ChangedTable target, List<FoundRow> batch, Execution execution, Outcome outcome) {
        this.target = target;
        this.columns = target.schema.columns();
        this.batch = batch;
        this.execution = execution;
        this.dialect = execution.tokens().dialect();
        this.outcome = outcome;
        this.copy = new TableCopy(target.table);
    }

    Route route() {
        if (target.settings.stream().anyMatch(setting -> setting.column().generated())) {
            throw ErrorCode.UNSUPPORTED.exception("setting a generated column together with a key");
        }
        Tokens tokens = execution.tokens();
        for (ColumnSchema column : columns) {
            if (TableCopy.hasDoubtfulDefault(column)
                    && IntStream.range(0, tokens.count()).anyMatch(i -> tokens.is(i, "DEFAULT"))) {
                throw TableCopy.doubted(column);
            }
        }
        if (target.ignores && batch.size() > 1 && target.ordered) {
            throw target.withoutKey("with IGNORE, if it changes a unique key");
        }
        List<ShardStatement> queries = new ArrayList<>();
        for (List<FoundRow> rows : Batches.byTable(batch)) {
            PhysicalTable physical = target.holders(rows.get(0).table()).get(0);
            String sql = "SELECT " + copy.selectList() + ", " + target.identity.position(rows, batch) + " FROM "
                    + Entries.nameOf(physical) + where(rows) + " FOR UPDATE";
            queries.add(Entries.statement(physical, sql, ShardStatement.NO_KEY, dialect));
        }
        return new Route.Stored(
                Route.Read.concatenated(queries, ReadMode.PRIMARY, true),
                "update a copy of these rows",
                before -> new Route.Stored(
                        copy.updated(before, this::update, target.image.selectList(null), dialect),
                        "put these rows where they belong",
                        after -> apply(before, after)));
    }

    private String where(List<FoundRow> rows) {
        return " WHERE " + target.identity.matching(rows) + InPlace.twinOrder(target, rows);
    }

    private Splice update(String table) {
        List<String> positions =
                IntStream.range(0, batch.size()).mapToObj(String::valueOf).toList();
        Splice sql = new Splice(execution.tokens(), execution.session())
                .text("UPDATE " + (target.ignores ? "IGNORE " : "") + table);
        return InPlace.set(
                sql,
                target,
                execution,
                fetched -> Identity.choice(
                        TableCopy.POSITION,
                        positions,
                        batch.stream().map(row -> row.values().get(fetched)).toList()));
    }

    private Route apply(StoredRows before, StoredRows after) {
        List<Move> all = new ArrayList<>();
        Iterator<List<byte @Nullable []>> updated = after.iterator();
        for (List<byte @Nullable []> old : before) {
            List<byte @Nullable []> row = updated.next();
            int position = Integer.parseInt(
                    new String(Objects.requireNonNull(old.get(columns.size())), StandardCharsets.US_ASCII));
            RowImage image = target.image.read(row.subList(columns.size(), row.size()));
            all.add(new Move(batch.get(position), position, old, row, image));
        }
        all.sort(Comparator.comparingInt(Move::position));
        List<Move> changed = all.stream()
                .filter(move -> IntStream.range(0, columns.size()).anyMatch(move::changes))
                .toList();
        if (changed.isEmpty()) {
            return outcome.after(all.size(), 0);
        }
        List<Tokens> rivals = target.ignores && target.ordered ? rivals(changed.get(0)) : List.of();
        return rivals.isEmpty()
                ? write(all, changed)
                : new Route.Queries(
                        rivals,
                        "skip the row if one is found",
                        found -> found.stream().anyMatch(rows -> rows.count() > 0)
                                ? outcome.after(1, 0)
                                : write(all, changed));
    }

    /** Queries for other rows that have one of a row's new unique keys. */
    private List<Tokens> rivals(Move move) {
        List<String> old = copy.conflicts(move.before());
        return copy.conflicts(move.after()).stream()
                .filter(key -> !key.isEmpty() && !old.contains(key))
                .map(key -> Lexer.lex(
                        "SELECT 1 FROM " + copy.logicalName() + " WHERE " + key + " AND NOT ("
                                + target.identity.matching(List.of(move.found())) + ") FOR UPDATE",
                        dialect))
                .toList();
    }

    private Route write(List<Move> all, List<Move> changed) {
        // Without a key, a row cannot be told from its twins, nor be found without reading its whole table.
        boolean keyed = target.identity.unique();
        Map<Boolean, List<Move>> staying = (keyed ? changed : all)
                .stream()
                        .collect(Collectors.partitioningBy(
                                move -> keyed && home(move) == move.found().table()));
        List<Move> leaving = Objects.requireNonNull(staying.get(false));
        for (List<FoundRow> rows : Batches.byTable(keyed ? Lists.transform(leaving, Move::found) : batch)) {
            add(rows.get(0).table(), "DELETE FROM ", where(rows));
        }
        byHome(Objects.requireNonNull(staying.get(true))).values().forEach(this::update);
        byHome(leaving).forEach(this::insert);
        statements.addAll(IndexUpkeep.changes(
                target.table,
                Lists.transform(changed, move -> move.found().image()),
                Lists.transform(changed, Move::image),
                dialect));
        Route write =
                new Route.Write(List.of(), false, 0, explicitIds(changed), false, false, statements, WriteReply.PLAIN);
        return new Route.Applied(write, false, written -> outcome.after(all.size(), changed.size()));
    }

    private int home(Move move) {
        return target.tableOf(move.image(), dialect);
    }

    private Map<Integer, List<Move>> byHome(List<Move> moves) {
        return moves.stream().collect(Collectors.groupingBy(this::home, TreeMap::new, Collectors.toList()));
    }

    /** Each row's values are chosen by its identity, so the one column of that which changes is set last. */
    private void update(List<Move> moves) {
        List<ColumnSchema> identity = target.identity.columns();
        List<Integer> written = IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).onUpdate() || moves.stream().anyMatch(move -> move.changes(i)))
                .boxed()
                .sorted(Comparator.comparing(i -> identity.contains(columns.get(i))))
                .toList();
        List<FoundRow> rows = Lists.transform(moves, Move::found);
        IdentityHashMap<FoundRow, Move> moveOf = new IdentityHashMap<>();
        moves.forEach(move -> moveOf.put(move.found(), move));
        String assignments = written.stream()
                .map(i -> SqlText.quoteName(columns.get(i).name()) + " = "
                        + target.identity.choice(
                                rows,
                                row -> copy.literal(
                                        Objects.requireNonNull(moveOf.get(row)).after(), i)))
                .collect(Collectors.joining(", ", " SET ", ""));
        boolean losesIdentity =
                written.stream().filter(i -> identity.contains(columns.get(i))).count() > 1;
        if (moves.size() > 1 && (losesIdentity || assignments.length() > MAX_CHARACTERS)) {
            moves.forEach(move -> update(List.of(move)));
            return;
        }
        String order = moves.size() > 1 ? " ORDER BY " + target.identity.position(rows, batch) : "";
        add(
                rows.get(0).table(),
                "UPDATE ",
                assignments + " WHERE " + target.identity.matching(rows) + order + " LIMIT " + rows.size());
    }

    private void insert(int table, List<Move> moves) {
        int[] stored = IntStream.range(0, columns.size())
                .filter(i -> !columns.get(i).generated())
                .toArray();
        String list = Arrays.stream(stored)
                .mapToObj(i -> SqlText.quoteName(columns.get(i).name()))
                .collect(Collectors.joining(",", " (", ") VALUES "));
        StringJoiner rows = new StringJoiner(",");
        for (Move move : moves) {
            if (rows.length() > MAX_CHARACTERS) {
                add(table, "INSERT INTO ", list + rows);
                rows = new StringJoiner(",");
            }
            rows.add(Arrays.stream(stored).mapToObj(i -> inserted(move, i)).collect(Collectors.joining(",", "(", ")")));
        }
        add(table, "INSERT INTO ", list + rows);
    }

    private String inserted(Move move, int column) {
        String literal = copy.literal(move.after(), column);
        if (columns.get(column).autoIncrement()
                && literal.matches("0+")
                && !dialect.has(SqlMode.NO_AUTO_VALUE_ON_ZERO)) {
            throw ErrorCode.UNSUPPORTED.exception("moving a row whose id is 0, without NO_AUTO_VALUE_ON_ZERO");
        }
        return literal;
    }

    private void add(int table, String verb, String rest) {
        for (PhysicalTable physical : target.holders(table)) {
            statements.add(Entries.statement(
                    physical, verb + Entries.nameOf(physical) + rest, ShardStatement.NO_KEY, dialect));
        }
    }

    /** As on a server, no id up to one that an update has stored is generated afterwards. */
    private @Nullable ExplicitIds explicitIds(List<Move> moves) {
        ColumnSchema id = target.schema.autoIncrement();
        int column = id != null && target.isProxyId(id) ? columns.indexOf(id) : -1;
        long highest = moves.stream()
                .filter(move -> column >= 0 && move.changes(column))
                .map(move -> new BigInteger(copy.literal(move.after(), column)))
                .mapToLong(
                        value -> value.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue())
                .max()
                .orElse(0);
        return highest > 0 ? new ExplicitIds(target.table, highest) : null;
    }
}
