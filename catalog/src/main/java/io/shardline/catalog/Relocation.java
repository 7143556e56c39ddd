package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The tables' side of a change of rules that moves rows: which physical tables are rebuilt, under which names, and the
 * DDL and records of each step. Every step may be repeated, by any process, after any failure. It has connections of its
 * own, and belongs to one thread at a time.
 *
 * <p>The steps are {@link #createShadows}, {@link #fence}, and then {@link #record} and {@link #dropOld}; or, before the
 * caller's commit point, {@link #unfence} and {@link #dropShadows}.
 */
public final class Relocation implements AutoCloseable {
    private Relocation() {}

    /**
     * Works out a move under a generation that was never used, and writes nothing.
     *
     * @throws RulesException if the new rules cannot hold the tables, with the reason
     */
    public static Relocation plan(Rules from, Rules to, List<SourceTable> sources) throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** The move of this generation, at any step from {@link #createShadows} on. */
    public static Relocation open(Rules from, Rules to, long generation) throws SQLException {
        throw new UnsupportedOperationException();
    }

    /**
     * After {@link #record}: the way back, under the next generation. Its shadows are the tables that this move fenced,
     * so they lack only what was written since. It too begins with {@link #createShadows}.
     */
    public Relocation reversed() throws SQLException {
        throw new UnsupportedOperationException();
    }

    public long generation() {
        throw new UnsupportedOperationException();
    }

    /** Empty if the new rules can simply be applied. */
    public List<TableMove> tables() {
        throw new UnsupportedOperationException();
    }

    /** The old rules on the tables that serve until the cutover. */
    public Topology before() {
        throw new UnsupportedOperationException();
    }

    /** The new rules on the shadows and the tables that stay: for reads before the cutover. */
    public Topology shadowed() {
        throw new UnsupportedOperationException();
    }

    /** The new rules as they are served after {@link #record}, which gives some tables their final names. */
    public Topology after() {
        throw new UnsupportedOperationException();
    }

    /** Prepares new servers and schemas, stores the plan, and creates the shadows that are missing. */
    public void createShadows() throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** Gives the move up. */
    public void dropShadows() throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** For just before the hold: throws {@link RulesException} if tables were made or altered since the plan. */
    public void requireUnchanged() throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** Each table that {@link #fence} renames, with its name from then on. */
    public Map<PhysicalTable, PhysicalTable> fenced() {
        throw new UnsupportedOperationException();
    }

    /**
     * Renames enough tables that a proxy with the old rules meets a missing one wherever it would go wrong: one RENAME on
     * each server, all at once. It waits out the transactions that have used them.
     *
     * @throws SQLException if that takes longer than the limit; no RENAME is then still waiting, but some may be done
     */
    public void fence(Duration limit) throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** Undoes as much of {@link #fence} as was done. */
    public void unfence() throws SQLException {
        throw new UnsupportedOperationException();
    }

    /**
     * After the commit point, and before statements go on: gives final names, hands over foreign keys and views, and
     * records the new placements and indexes. From then on the catalog serves the new rules, and not the old.
     */
    public void record() throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** Drops the fenced tables, which ends the move. */
    public void dropOld() throws SQLException {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
