package io.shardline.routing.stage;

import io.shardline.config.ReadMode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.stage.ValueType.Coercibility;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Builds one {@link Evaluation}: ask for a reference wherever its SQL reads gathered rows, then hand over that SQL. */
public final class Staging {
    private final boolean mariaDb;
    private final List<Evaluation.Table> tables = new ArrayList<>();
    private final IdentityHashMap<StagedTable, String> references = new IdentityHashMap<>();

    public Staging(Dialect dialect) {
        this.mariaDb = dialect.version().mariaDb();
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
        TemporaryTable temporary = new TemporaryTable(table, tables.size(), "(" + definition + Definition.END);
        tables.add(temporary);
        return temporary.qualifiedName();
    }

    /** A write to a {@link #declared} table, and then a query. Both are in the client's character set. */
    public Evaluation trial(byte[] change, byte[] sql, Shard home) {
        return new Evaluation(sql, change, List.copyOf(tables), home, ReadMode.PRIMARY, false, List.of(), false);
    }

    private String add(StagedTable table) {
        TemporaryTable temporary = new TemporaryTable(table, tables.size(), Definition.of(table, mariaDb));
        tables.add(temporary);
        if (table.columns().stream().allMatch(column -> exposed(column).equals(SqlText.quoteName(column.name())))) {
            return temporary.qualifiedName();
        }
        return table.columns().stream()
                .map(column -> exposed(column) + " AS " + SqlText.quoteName(column.name()))
                .collect(Collectors.joining(", ", "(SELECT ", " FROM " + temporary.qualifiedName() + " AS derived)"));
    }

    /** A derived table's column has the coercibility of its expression, which a table's column cannot have. */
    private static String exposed(StagedColumn column) {
        String name = SqlText.quoteName(column.name());
        ValueType type = column.type();
        if (type.coercibility() == Coercibility.EXPLICIT) {
            return name + " COLLATE " + type.collation();
        }
        return type.coercibility() == Coercibility.IGNORABLE ? "NULL" : name;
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
        return new Evaluation(
                sql, null, List.copyOf(tables), home, reads, needsSchema, assignedVariables, countsFoundRows);
    }
}
