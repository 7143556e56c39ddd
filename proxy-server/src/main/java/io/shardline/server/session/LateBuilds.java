package io.shardline.server.session;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.server.transaction.Transaction;
import io.shardline.server.transaction.Transactions;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The builds of derived tables that have come into service since a session's transaction took its snapshot. */
@SuppressWarnings("ReferenceEquality") // Transactions are told apart by identity.
final class LateBuilds {
    private @Nullable Transaction transaction;
    private Set<PhysicalTable> late = Set.of();

    void note(Transactions transactions, Generation before, Generation now) {
        Transaction current = transactions.current();
        if (current == null || !current.hasBranches() || !transactions.keepsSnapshot()) {
            return;
        }
        if (current != transaction) {
            transaction = current;
            late = new HashSet<>();
        }
        late.addAll(now.topology().buildsServedSince(before.topology()));
    }

    void check(Transactions transactions, ShardStatement statement) {
        if (transaction == null) {
            return;
        }
        if (transaction != transactions.current()) {
            transaction = null;
            return;
        }
        for (PhysicalTable table : statement.tables()) {
            if (late.contains(table)) {
                throw ErrorCode.DEFINITION_CHANGED.exception();
            }
        }
    }
}
