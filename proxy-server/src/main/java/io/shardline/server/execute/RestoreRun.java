package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.derived.Restoring;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.server.session.Condition;
import io.shardline.server.session.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers the statements of a dump that concern a derived table; see {@link Restoring}. */
final class RestoreRun {
    private RestoreRun() {}

    /** Null for a statement that is to be run. */
    static @Nullable OkPacket passOver(Tokens statement, Session session) {
        DerivedTable table = Restoring.passedOver(
                statement, session.context(), session.generation().topology());
        if (table == null) {
            return null;
        }
        SqlException reason = ErrorCode.DERIVED_READ_ONLY.exception(table.name());
        session.history().affected(0);
        session.history().warned(List.of(new Condition("Warning", reason.code(), reason.getMessage())), 1);
        return new OkPacket(0, 0, 0, 1, OkPacket.EMPTY.info());
    }
}
