package io.shardline.routing.stage;

import io.shardline.config.ReadMode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.schema.Shard;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** Builds one {@link Evaluation}: ask for a reference wherever its SQL reads gathered rows, then hand over that SQL. */
public final class Staging {
    private static final String IN_MEMORY = " ENGINE = MEMORY";
    private static final String ON_DISK = " ENGINE = InnoDB ROW_FORMAT = DYNAMIC";

    /** With more rows, making and dropping a table is a small part of its cost. */
    private static final int REUSABLE_ROWS = 1000;

    /** While all tables have fewer rows, no index is worth building. */
    private static final int INDEXED_ROWS = 32;

    private final boolean mariaDb;
    private final long mostRows;
    private final Exposure exposure;
    private final List<Evaluation.Table> tables = new ArrayList<>();
    private final IdentityHashMap<StagedTable, String> references = new IdentityHashMap<>();
    private long memoryLeft = Evaluation.MAX_MEMORY_BYTES;

    /** @param mostRows those of its largest table */
    public Staging(Dialect dialect, long mostRows) {
        this.mostRows = mostRows;
        this.mariaDb = dialect.version().mariaDb();
        this.exposure = new Exposure(dialect);
    }

    /**
     * SQL that stands for the table in a FROM clause, and must be given an alias. MySQL cannot open a temporary table
     * twice in one statement, so there each reference gets a copy, and must not lie in a CTE that is read twice.
     */
    public String reference(StagedTable table) {
        return mariaDb ? references.computeIfAbsent(table, this::add) : add(table);
    }

    /**
     * The name of a table that is declared in full, to try a write on.
     *
     * @param definition what CREATE TABLE has in parentheses: the table's columns, a primary key, and anything else
     */
    public String declared(StagedTable table, String definition) {
        TemporaryTable temporary = new TemporaryTable(table, tables.size(), "(" + definition + ")" + ON_DISK, false);
        tables.add(temporary);
        return temporary.qualifiedName();
    }

    /** A write to a {@link #declared} table, and then a query. Both are in the client's character set; see {@link Evaluation.Change}. */
    public Evaluation trial(byte[] change, byte[] sql, Shard home, long rowsBefore) {
        return new Evaluation(
                sql,
                new Evaluation.Change(change, rowsBefore),
                List.copyOf(tables),
                home,
                ReadMode.PRIMARY,
                false,
                List.of(),
                false);
    }

    private String add(StagedTable table) {
        // Without their indexes, a server would multiply two small tables before it joins a large one with them.
        Definition definition = new Definition(mostRows < INDEXED_ROWS ? table.withoutIndexes() : table, mariaDb);
        // A server takes a MEMORY table of one row or none for a constant, and then evaluates what it otherwise would
        // not.
        boolean inMemory = table.count() > 1 && definition.memoryBytes() <= memoryLeft;
        memoryLeft -= inMemory ? definition.memoryBytes() : 0;
        TemporaryTable temporary = new TemporaryTable(
                table,
                tables.size(),
                definition + (inMemory ? IN_MEMORY : ON_DISK),
                mariaDb && inMemory && table.count() <= REUSABLE_ROWS);
        tables.add(temporary);
        return exposure.of(table, temporary.qualifiedName());
    }

    /** For a query without stored functions, assignments or SQL_CALC_FOUND_ROWS. */
    public Evaluation evaluation(byte[] sql, Shard home, ReadMode reads) {
        return evaluation(sql, home, reads, false, List.of(), false);
    }

    /** The parameters are those of {@link Evaluation}. */
    public Evaluation evaluation(
            byte[] sql,
            Shard home,
            ReadMode reads,
            boolean needsSchema,
            List<String> assignedVariables,
            boolean countsFoundRows) {
        exposure.requireExactFor(sql);
        return new Evaluation(
                sql, null, List.copyOf(tables), home, reads, needsSchema, assignedVariables, countsFoundRows);
    }
}
