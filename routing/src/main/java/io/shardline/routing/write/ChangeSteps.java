package io.shardline.routing.write;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Route;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.transfer.Counts;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/** Writes the locked rows of one execution, batch after batch, and adds up the reply. */
final class ChangeSteps {
    private final List<ChangedTable> tables;
    private final List<Batches> batches;
    private final Execution execution;
    private final Span returning;
    private int current;
    private boolean wrote;
    private long matched;
    private long changed;

    ChangeSteps(List<ChangedTable> tables, List<Batches> batches, Execution execution, Span returning) {
        this.tables = tables;
        this.batches = batches;
        this.execution = execution;
        this.returning = returning;
    }

    Route next() {
        for (; current < tables.size(); current++) {
            List<FoundRow> batch = batches.get(current).next();
            if (!batch.isEmpty()) {
                wrote = true;
                return write(tables.get(current), batch);
            }
        }
        ChangedTable first = tables.get(0);
        boolean unjudged = !returning.isEmpty()
                || first.settings.stream().anyMatch(setting -> !setting.fetched() && setting.constant() == null);
        return wrote || !unjudged
                ? done()
                : new Route.Applied(new InPlace(first, execution, returning).ofNoRow(), true, none -> done());
    }

    private Route write(ChangedTable table, List<FoundRow> batch) {
        List<Setting> active = table.settings.stream()
                .filter(setting -> !table.image.includes(setting.column().name()) || !setting.isIdle(batch, execution))
                .toList();
        Outcome outcome = (found, written) -> {
            if (table.deletes && table.limited && table.ignores && written < batch.size()) {
                // A server's LIMIT counts only the rows that it could delete.
                throw ErrorCode.UNSUPPORTED.exception(
                        "DELETE IGNORE with LIMIT, if a foreign key keeps one of its rows");
            }
            matched += found;
            changed += written;
            return next();
        };
        return needsCopy(table, active, batch.size())
                ? new Moves(table, batch, execution, outcome).route()
                : new InPlace(table, execution, returning).write(batch, table.changesEntries(active), outcome);
    }

    /** Whether the proxy must know the new rows before it writes them. */
    private static boolean needsCopy(ChangedTable table, List<Setting> active, int rows) {
        if (table.deletes || table.table.isUnsharded()) {
            return false;
        }
        // A server checks each row as it goes, so the order of the rows decides whether they collide.
        boolean mayCollide = (rows > 1 || table.ignores)
                && table.table.completeIndexes().stream()
                        .anyMatch(index -> index.unique() && table.mayChange(index.columns(), active));
        return table.mayMove(active)
                || mayCollide
                || (table.changesIdentity(active) && table.changesEntries(active))
                || (rows > 1 && table.losesIdentityEarly(active))
                || table.usesVolatileDefault;
    }

    private Route done() {
        if (tables.get(0).deletes) {
            return new Route.Done(changed, 0, 0, warnings -> "");
        }
        Tokens tokens = execution.tokens();
        if (matched == 0 || !Traits.assignedVariables(tokens).contains(Traits.LAST_INSERT_ID)) {
            return updated(0);
        }
        return new Route.Query(
                Lexer.lex("SELECT LAST_INSERT_ID()", tokens.dialect()), "report this id", false, rows -> {
                    byte[] id = Objects.requireNonNull(rows.iterator().next().get(0));
                    return updated(Long.parseUnsignedLong(new String(id, StandardCharsets.US_ASCII)));
                });
    }

    private Route updated(long insertId) {
        return new Route.Done(
                execution.session().countsMatchedRows() ? matched : changed,
                insertId,
                0,
                warnings -> Counts.ofUpdate(matched, changed, warnings));
    }
}
