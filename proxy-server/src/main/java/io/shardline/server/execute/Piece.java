package io.shardline.server.execute;

import io.shardline.protocol.OkPacket;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.ResultSink;
import io.shardline.server.session.Condition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One shard statement of an execution, and what came of it. */
final class Piece {
    /** Takes the rows of one piece. */
    interface Receiver extends ResultSink {
        /** The statement succeeded, so no more rows will come. */
        default void ended() {}
    }

    private final ShardStatement statement;
    private @Nullable Receiver receiver;
    private @Nullable BackendConnection connection;
    private boolean holdsUpOthers;
    private boolean failed;
    private @Nullable OkPacket result;
    private List<Condition> conditions = List.of();

    private Piece(ShardStatement statement) {
        this.statement = statement;
    }

    static List<Piece> of(List<ShardStatement> statements) {
        List<Piece> pieces = new ArrayList<>(statements.size());
        for (ShardStatement statement : statements) {
            pieces.add(new Piece(statement));
        }
        return pieces;
    }

    ShardStatement statement() {
        return statement;
    }

    void assignTo(BackendConnection carrier, boolean blocking) {
        connection = carrier;
        holdsUpOthers = blocking;
    }

    BackendConnection connection() {
        return Objects.requireNonNull(connection);
    }

    /** Whether other pieces may have to wait until this one has been read to its end. */
    boolean holdsUpOthers() {
        return holdsUpOthers;
    }

    void sendRowsTo(Receiver rows) {
        receiver = rows;
    }

    @Nullable
    Receiver receiver() {
        return receiver;
    }

    void succeeded(OkPacket ok) {
        result = ok;
        if (receiver != null) {
            receiver.ended();
        }
    }

    void failed() {
        failed = true;
    }

    /** Whether its own statement gave an error. */
    boolean hasFailed() {
        return failed;
    }

    boolean hasSucceeded() {
        return result != null;
    }

    OkPacket result() {
        return Objects.requireNonNull(result);
    }

    void warned(List<Condition> warnings) {
        conditions = warnings;
    }

    /** Takes these out of its warnings, and out of their count. */
    void dismiss(Set<Condition> repeated) {
        List<Condition> kept =
                conditions.stream().filter(each -> !repeated.contains(each)).toList();
        OkPacket ok = result();
        int warnings = ok.warnings() - (conditions.size() - kept.size());
        result = new OkPacket(ok.affectedRows(), ok.insertId(), ok.status(), warnings, ok.info());
        conditions = kept;
    }

    List<Condition> conditions() {
        return conditions;
    }
}
