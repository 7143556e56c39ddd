package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.ExplicitIds;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One execution of an INSERT. It gets its ids and is dealt to the physical tables; or, if that cannot be done with the
 * rows as they are written, it is restated in a form where it can.
 */
final class Insertion {
    /** With 4 servers, all of these fail for about one insert in 10,000. */
    private static final int ID_ATTEMPTS = 32;

    private final Given given;
    private final Target target;
    private final LogicalTable table;
    private final Body body;
    private final Expressions inRows;
    private final Expressions inUpdates;
    private final boolean callsFunction;
    private final boolean resolvesConflicts;
    private final Rows rows;
    private final RowIds ids;
    private final RowWriter writer;

    Insertion(Given given) {
        this.given = given;
        this.target = given.target();
        this.table = given.table();
        this.body = given.body();
        Tokens tokens = body.tokens();
        this.inRows = Expressions.of(tokens, given.head().length(), body.tail());
        this.inUpdates = Expressions.of(tokens, body.updatesAt(), body.returningAt());
        this.callsFunction =
                Returning.check(tokens, body.returningAt(), table) || inRows.function() || inUpdates.function();
        this.resolvesConflicts =
                given.head().resolvesConflicts() || !body.updates().isEmpty();
        this.rows = new Rows(given);
        this.ids = rows.ids();
        this.writer = new RowWriter(given, rows.fills(), inRows.verbatim(), callsFunction);
    }

    Route route() {
        SqlException doubt = doubt();
        if (doubt != null || inRows.needQuery(table)) {
            return evaluated(doubt);
        }
        InsertChecks.checkUnenforcedKeys(table, rows);
        rows.requirePeriods();
        ConflictKeys keys = resolvesConflicts && isIndexed() ? new ConflictKeys(given, rows) : null;
        if (!InsertChecks.shardsCanUpdate(given, inUpdates) || (keys != null && !keys.findEveryConflict())) {
            return rowByRow();
        }
        if (keys != null && !keys.areExact()) {
            return given.portion().stage() == Portion.Stage.STORED ? rowByRow() : new RehearsedRows(given).route();
        }
        KeyColumn id = target.id();
        if (id == null || !target.proxyIds() || ids.wanted() == 0) {
            return withIds(0, keys);
        }
        BitSet restarts = ids.restarts();
        return restarts.isEmpty() ? takeIds(id, 1, keys) : inParts(restarts);
    }

    private Route inParts(BitSet starts) {
        return new Route.Atomic(given.restated(
                given.columns().names(),
                (row, position) -> null,
                starts::get,
                given.portion().stage()));
    }

    /** A part of one row that still cannot be served runs row by row, which is also the cheaper way if all are such. */
    private Route inPartsOrByRow(BitSet starts) {
        return rows.count() == 1 || starts.cardinality() > rows.count() ? rowByRow() : inParts(starts);
    }

    private boolean isIndexed() {
        return !table.completeIndexes().isEmpty();
    }

    /** Why a server must evaluate the rows first; null if none need. */
    private @Nullable SqlException doubt() {
        if (inRows.differIn(table) || InsertChecks.takeVolatileDefault(given)) {
            return ErrorCode.UNSUPPORTED.exception(
                    "a value or default that would differ between the copies of broadcast table '" + table.name()
                            + "'");
        }
        if (ids.doubted() || (target.proxyIds() && InsertChecks.readsGeneratedId(given, ids))) {
            return ErrorCode.UNSUPPORTED.exception(
                    "this value for the AUTO_INCREMENT column of '" + table.name() + "'");
        }
        return rows.doubt();
    }

    private Route evaluated(@Nullable SqlException doubt) {
        Portion.Stage stage = given.portion().stage();
        if (stage == Portion.Stage.GIVEN) {
            ComputedValues computed = new ComputedValues(given, rows, inRows.assigns());
            if (!computed.isEmpty()) {
                return computed.route();
            }
        }
        if (doubt == null || inRows.needQuery(table) || inRows.function()) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "a value that reads a column of its own row, and also has a stored function, an assignment, or a"
                            + " subquery after IN, ANY or ALL");
        }
        if (stage == Portion.Stage.STORED) {
            throw doubt;
        }
        return new RehearsedRows(given).route();
    }

    private Route rowByRow() {
        if (inRows.function()) {
            return evaluated(null);
        }
        boolean alreadyOne = given.portion().stage() == Portion.Stage.STORED
                && rows.count() == 1
                && body.updates().isEmpty()
                && !given.head().replaces();
        if (alreadyOne) {
            throw ErrorCode.UNSUPPORTED.exception("this value in a unique key of '" + table.name() + "' with IGNORE");
        }
        return new RowByRow(given).route();
    }

    private Route takeIds(KeyColumn id, int attempt, @Nullable ConflictKeys keys) {
        return new Route.NeedsIds(table, ids.wanted(), first -> {
            ids.assign(id, first);
            return attempt < ID_ATTEMPTS && anotherIdCouldStayOnOneServer(id)
                    ? takeIds(id, attempt + 1, keys)
                    : withIds(first, keys);
        });
    }

    /** A write to one server needs no XA. Only BIGINT has ids to spare for that. */
    private boolean anotherIdCouldStayOnOneServer(KeyColumn id) {
        Placement placement = table.placement();
        if (placement == null || !isIndexed() || given.portion().many() || !target.hasSpareIds()) {
            return false;
        }
        PhysicalTable home = table.physicalTables().get(rows.place(placement).tables()[0]);
        return indexedRows().leavesOnlyBy(id.name(), home.shard().server());
    }

    private IndexedRows indexedRows() {
        return new IndexedRows(target, rows, body.tokens().dialect());
    }

    private Route withIds(long firstId, @Nullable ConflictKeys keys) {
        Placement placement = table.placement();
        KeyColumn id = target.id();
        // The reply for an only row tells whether it was stored, unless it is a result.
        boolean maySkipFirst = firstId != 0
                && (given.portion().many() || body.returnsRows())
                && resolvesConflicts
                && !given.head().replaces();
        FirstStoredId search = maySkipFirst && id != null
                ? new FirstStoredId(
                        id.name(), firstId, ids.wanted(), body.tokens().dialect())
                : null;
        long generatedId = search == null ? firstId : 0;
        if (keys != null) {
            return new ConflictSteps(
                            given,
                            rows,
                            keys,
                            placed -> write(writer.split(placed), generatedId),
                            search,
                            this::inPartsOrByRow)
                    .route();
        }
        Route.Write write =
                write(placement == null ? writer.whole() : writer.split(rows.place(placement)), generatedId);
        if (search != null) {
            return new Route.Atomic(new Route.Applied(write, true, changed -> search.after(write, changed)));
        }
        return isIndexed() ? write.withUpkeep(indexedRows().inserts()) : write;
    }

    private Route.Write write(RowWriter.Statements statements, long generatedId) {
        boolean view = target.schema().view();
        List<String> assigned =
                inRows.assigns() || inUpdates.assigns() ? Traits.assignedVariables(body.tokens()) : List.of();
        return new Route.Write(
                statements.all(),
                table.isBroadcast(),
                generatedId,
                target.proxyIds() && ids.highestExplicit() > 0 ? new ExplicitIds(table, ids.highestExplicit()) : null,
                callsFunction || view,
                !target.proxyIds() && (ids.mayGenerate() || view),
                List.of(),
                new WriteReply(assigned, statements.rowNumbers(), body.returnsRows()));
    }
}
