package io.shardline.it.random;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** What the parts of one statement share while it is made up: the names in use, and how much it may still grow. */
final class Draft {
    /** Bounds on the rows that a statement's joins and subqueries multiply to: from one table to about six. */
    private static final List<Integer> SIZES = List.of(1500, 1500, 150, 150, 20, 20, 2, 2);

    private static final String STATEMENT_LABELS = "x";

    private static final int VIEW_SIZE = 12;
    private static final int ROWS_PER_VALUE = 3;
    private static final List<Integer> SERIALS = IntStream.range(1, 200).boxed().toList();

    final Dice dice;
    private final World world;
    private final String labelPrefix;
    private final List<Relation> commonTables = new ArrayList<>();
    private final List<Integer> freeSerials = new ArrayList<>(SERIALS);
    private final Set<String> bareTables = new HashSet<>();
    private final int size;
    private long work = 1;
    private boolean readsManyRows;
    private boolean readsViews = true;
    private boolean readsLargeTable = true;

    Draft(Dice dice, World world) {
        this(dice, world, STATEMENT_LABELS, dice.pick(SIZES));
    }

    private Draft(Dice dice, World world, String labelPrefix, int size) {
        this.dice = dice;
        this.world = world;
        this.labelPrefix = labelPrefix;
        this.size = size;
    }

    static Draft ofView(Dice dice, World world, String name) {
        return new Draft(dice, world, name, VIEW_SIZE);
    }

    boolean readsManyRows() {
        return readsManyRows;
    }

    boolean isView() {
        return !labelPrefix.equals(STATEMENT_LABELS);
    }

    boolean mayGrow() {
        return work < size;
    }

    void multiplyWork(int rows) {
        work *= Math.max(2, rows / ROWS_PER_VALUE);
    }

    Relation relation() {
        List<Table> small = world.smallTables();
        boolean roomForLarge = small.size() < world.tables().size() && work < 10 && readsLargeTable;
        Relation relation = dice.either(
                        "", 12, () -> dice.pick(small.subList(0, 2)).relation())
                .or(24, () -> dice.pick(small).relation())
                .orIf(readsViews && !world.views().isEmpty(), 3, this::view)
                .orIf(!commonTables.isEmpty(), 60, () -> dice.pick(commonTables))
                .orIf(roomForLarge, 1, () -> Iterables.getLast(world.tables()).relation())
                .make();
        multiplyWork(relation.rows());
        readsManyRows |= relation.rows() >= World.MANY_ROWS;
        return relation;
    }

    /** A small table with a primary key; any small one if none has. */
    Table table() {
        List<Table> keyed =
                world.smallTables().stream().filter(Table::hasPrimaryKey).toList();
        Table table = dice.pick(keyed.isEmpty() ? world.smallTables() : keyed);
        multiplyWork(0);
        return table;
    }

    private Relation view() {
        multiplyWork(0);
        return dice.pick(world.views()).relation();
    }

    void leaveOutLargeTable() {
        readsLargeTable = false;
    }

    void leaveOutViews() {
        readsViews = false;
    }

    void define(Relation commonTable) {
        commonTables.add(commonTable);
    }

    /** A new alias, or now and then the table's own name. */
    String alias(String table) {
        String alias = name("t");
        return dice.oneIn(4) && bareTables.add(table) ? table : alias;
    }

    /** Keeps a table's own name from becoming an alias. */
    void reserve(String table) {
        bareTables.add(table);
    }

    String label() {
        return name(labelPrefix);
    }

    /** Picked rather than counted, so that a name stays when shrinking removes an earlier one. */
    String name(String prefix) {
        Integer serial = dice.pick(freeSerials.subList(0, 9));
        freeSerials.remove(serial);
        return prefix + serial;
    }
}
