package io.shardline.routing.write;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.WrittenTables;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Limit;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.transfer.WriteReads;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An UPDATE or DELETE in steps: for each table that it writes, lock and read the rows; then write them by their keys. */
public final class ChangePlan {
    private final List<ChangedTable> tables;
    private final boolean sortedByClient;
    private final Span returning;

    /**
     * @param tokens the statement without its RETURNING clause
     * @param returning that clause, which follows them
     */
    public ChangePlan(WrittenTables names, Statement.Change statement, Tokens tokens, Span returning) {
        requireValid(statement, tokens, names.joins());
        this.tables = names.all().stream()
                .map(written -> new ChangedTable(names, written, statement, tokens))
                .toList();
        this.sortedByClient = !statement.selection().orderBy().isEmpty();
        this.returning = returning;
        if (tables.size() > 1) {
            requireIndependent(
                    statement.selection(), new Settings(names, names.all().get(0), tokens));
        }
    }

    /** Raises the errors of what a SELECT would accept. */
    private static void requireValid(Statement.Change statement, Tokens tokens, boolean joins) {
        Query.Select select = statement.query().first();
        Limit limit = select.limit();
        Statement.Selection selection = statement.selection();
        int other = Syntax.find(
                tokens,
                new Span(selection.tables().from(), tokens.count()),
                i -> tokens.is(i, "HAVING")
                        || Syntax.startsLocking(tokens, i)
                        || (tokens.is(i, "GROUP") && !tokens.is(i - 1, "FOR") && tokens.is(i + 1, "BY")));
        if (other < tokens.count() || (limit != null && limit.span().length() != 2)) {
            throw tokens.syntaxError(
                    limit == null ? other : Math.min(other, limit.span().from() + 2));
        }
        if (select.aggregates()) {
            throw ErrorCode.INVALID_GROUP_FUNCTION.exception();
        }
        if (select.outputExpressions().flatMap(Expression::walk).anyMatch(Expression.Window.class::isInstance)) {
            throw ErrorCode.UNSUPPORTED.exception("a window function outside a SELECT");
        }
        for (OrderItem item : select.orderBy()) {
            if (item.isOrdinal()) {
                throw ErrorCode.UNKNOWN_COLUMN.exception(item.ordinal(), "ORDER BY");
            }
        }
        if (limit == null && select.orderBy().isEmpty()) {
            return;
        }
        if (statement instanceof Statement.Delete delete && !delete.targets().isEmpty()) {
            throw tokens.syntaxError(selection.orderBy().from());
        }
        if (joins && !tokens.dialect().version().mariaDb()) {
            throw ErrorCode.WRONG_USAGE.exception("UPDATE", select.orderBy().isEmpty() ? "LIMIT" : "ORDER BY");
        }
    }

    /** Each table has a query of its own, and all of them run before the first write. */
    private void requireIndependent(Statement.Selection selection, Settings values) {
        if (values.isUnsteady(selection.where())) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "writing several tables under a condition with random values, assignments or stored functions");
        }
        for (ChangedTable one : tables) {
            boolean comparable = aliases(one)
                    .allMatch(other -> other.identity.unique()
                            && other.identity.equals(one.identity)
                            && !other.changesIdentity(other.settings));
            if (needsOldRows(one) && !comparable) {
                throw underTwoAliases("'" + one.table.name() + "'");
            }
        }
    }

    private Stream<ChangedTable> aliases(ChangedTable one) {
        return tables.stream().filter(other -> other.table.equals(one.table));
    }

    /** Whether an alias changes what another must know of a row to write it. */
    private boolean needsOldRows(ChangedTable one) {
        return !one.deletes
                && aliases(one).count() > 1
                && (one.changesEntries(one.settings) || one.mayMove(one.settings) || one.changesIdentity(one.settings));
    }

    private static SqlException underTwoAliases(String what) {
        return ErrorCode.UNSUPPORTED.exception(
                "updating " + what + " under two aliases, if that changes a key or an index");
    }

    public Route route(Execution execution) {
        Route first = lock(execution, List.of());
        ChangedTable table = tables.get(0);
        return new Route.Atomic(
                execution.session().safeUpdates() && !table.limited
                        ? new Route.Applied(
                                new InPlace(table, execution, returning).safetyProbe(), false, safe -> first)
                        : first);
    }

    private Route lock(Execution execution, List<StoredRows> locked) {
        Tokens tokens = execution.tokens();
        if (locked.size() == tables.size()) {
            requireDisjoint(locked, tokens.dialect());
            List<Batches> batches = IntStream.range(0, tables.size())
                    .mapToObj(i -> batches(i, locked, tokens.dialect()))
                    .toList();
            return new ChangeSteps(tables, batches, execution, returning).next();
        }
        ChangedTable table = tables.get(locked.size());
        return new Route.Query(table.query.statement(execution), purpose(), true, rows -> {
            StoredRows found = table.findsLeniently ? rows : WriteReads.checked(rows, tokens);
            return lock(
                    execution, Stream.concat(locked.stream(), Stream.of(found)).toList());
        });
    }

    private Batches batches(int table, List<StoredRows> locked, Dialect dialect) {
        return new Batches(tables.get(table), locked.get(table), !sortedByClient, dialect);
    }

    /** A row that one alias has moved, or given other entries, is no longer what the query of another found. */
    private void requireDisjoint(List<StoredRows> locked, Dialect dialect) {
        Set<List<Object>> seen = new HashSet<>();
        for (int i = 0; i < tables.size(); i++) {
            ChangedTable table = tables.get(i);
            if (aliases(table).noneMatch(this::needsOldRows)) {
                continue;
            }
            Batches found = batches(i, locked, dialect);
            for (List<FoundRow> batch = found.next(); !batch.isEmpty(); batch = found.next()) {
                for (FoundRow row : batch) {
                    if (!seen.add(List.of(table.table.database(), table.table.name(), row.table(), row.identity()))) {
                        throw underTwoAliases("a row of '" + table.table.name() + "'");
                    }
                }
            }
        }
    }

    private String purpose() {
        return (tables.size() > 1 ? "lock the other tables' rows too; " : "")
                + "write these rows by their key"
                + (tables.stream().anyMatch(table -> table.mayMove(table.settings))
                        ? ", moving those that need it"
                        : "")
                + (tables.stream().anyMatch(table -> table.changesEntries(table.settings))
                        ? ", and change their index entries"
                        : "");
    }
}
