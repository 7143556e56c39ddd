package io.shardline.routing.index;

import com.google.common.collect.Lists;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.PhysicalTable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** The entries that some rows have in one index, and the statements that read and write them. */
public final class Entries {
    /** Servers plan a longer list of values as a join, or give up on its ranges, and would lock more. */
    public static final int VALUES_PER_CONDITION = 500;

    private static final int ROWS_PER_INSERT = 2000;

    private final GlobalIndex index;
    private final IndexedColumns columns;
    private final List<String> names;
    private final List<RowImage> rows;
    private final Dialect dialect;

    public Entries(GlobalIndex index, Collection<? extends RowImage> rows, Dialect dialect) {
        this.index = index;
        this.columns = new IndexedColumns(index.entryColumns());
        this.names = columns.names();
        this.rows = new ArrayList<>(rows);
        this.rows.removeIf(row -> hasNull(row, index.columns()));
        this.dialect = dialect;
    }

    public static boolean hasNull(RowImage row, List<String> columns) {
        for (String column : columns) {
            if (row.value(column) instanceof Literal.Null) {
                return true;
            }
        }
        return false;
    }

    /** Those that the others lack. Both must have been read from a server, which spells each value one way. */
    public Entries without(Entries others) {
        Set<String> held = new HashSet<>(Lists.transform(others.rows, this::values));
        return new Entries(
                index, rows.stream().filter(row -> !held.contains(values(row))).toList(), dialect);
    }

    /** Those whose indexed values none of the others has, spelled in any way. */
    public Entries withoutKeysOf(Entries others) {
        Set<List<Key>> held = new HashSet<>(Lists.transform(others.rows, this::key));
        return new Entries(
                index, rows.stream().filter(row -> !held.contains(key(row))).toList(), dialect);
    }

    private List<Key> key(RowImage row) {
        return List.of(row.keys(index.placement(), dialect));
    }

    private String values(RowImage row) {
        StringJoiner values = new StringJoiner(",", "(", ")");
        for (String name : names) {
            values.add(row.value(name).sql());
        }
        return values.toString();
    }

    /** Fails with error 1062 where a unique index has one of them. */
    public List<ShardStatement> insert() {
        return insert("");
    }

    /** Leaves those that exist as they are, and locks them. Unlike a locking read, it locks no gaps. */
    public List<ShardStatement> claim() {
        String first = SqlText.quoteName(names.get(0));
        return insert(" ON DUPLICATE KEY UPDATE " + first + "=" + first);
    }

    private List<ShardStatement> insert(String suffix) {
        String list = names.stream().map(SqlText::quoteName).collect(Collectors.joining(",", " (", ") VALUES "));
        return statements(
                ROWS_PER_INSERT,
                (table, some) ->
                        "INSERT INTO " + table + list + String.join(",", Lists.transform(some, this::values)) + suffix);
    }

    public List<ShardStatement> delete() {
        return statements(VALUES_PER_CONDITION, (table, some) -> "DELETE FROM " + table + " WHERE " + matching(some));
    }

    /** Locks and fetches the stored entries that these would conflict with, as {@link #columns} reads them. */
    public List<ShardStatement> lock() {
        return statements(
                VALUES_PER_CONDITION, (table, some) -> query(columns.selectList(null), table, matching(some), true));
    }

    public int size() {
        return rows.size();
    }

    /** Whether one of the statements that insert or claim them has a single row. */
    public boolean insertsOneAlone() {
        return byTable().values().stream().anyMatch(some -> some.size() % ROWS_PER_INSERT == 1);
    }

    public IndexedColumns columns() {
        return columns;
    }

    /** A query that the session's sql_select_limit does not cut short. */
    public static String query(String selectList, String table, String condition, boolean locking) {
        return "SELECT " + selectList + " FROM " + table + " WHERE " + condition + " LIMIT " + Long.MAX_VALUE
                + (locking ? " FOR UPDATE" : "");
    }

    private String matching(List<RowImage> some) {
        return IndexedColumns.matching(names.subList(0, index.identityLength()), some);
    }

    private Map<Integer, List<RowImage>> byTable() {
        Map<Integer, List<RowImage>> byTable = new TreeMap<>();
        for (RowImage row : rows) {
            byTable.computeIfAbsent(
                            index.placement().tableOf(row.keys(index.placement(), dialect)), table -> new ArrayList<>())
                    .add(row);
        }
        return byTable;
    }

    private List<ShardStatement> statements(int limit, BiFunction<String, List<RowImage>, String> sql) {
        int slot = rows.size() == 1
                ? index.placement().slot(rows.get(0).keys(index.placement(), dialect))
                : ShardStatement.NO_KEY;
        List<ShardStatement> statements = new ArrayList<>();
        for (Map.Entry<Integer, List<RowImage>> group : byTable().entrySet()) {
            PhysicalTable table = index.physicalTables().get(group.getKey());
            for (List<RowImage> some : Lists.partition(group.getValue(), limit)) {
                statements.add(statement(table, sql.apply(nameOf(table), some), slot, dialect));
            }
        }
        return statements;
    }

    public static String nameOf(PhysicalTable table) {
        return new String(table.qualifiedName(), StandardCharsets.UTF_8);
    }

    public static ShardStatement statement(PhysicalTable table, String sql, int slot, Dialect dialect) {
        return new ShardStatement(table.shard(), sql.getBytes(dialect.charset().java()), List.of(table), slot, false);
    }
}
