package io.shardline.routing.control;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.scan.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that the session carries out itself. */
public sealed interface Control {
    /** Nothing but comments. */
    record Nothing() implements Control {}

    record Begin(Characteristics characteristics, boolean consistentSnapshot) implements Control {}

    /** COMMIT or ROLLBACK. */
    record End(boolean commit, boolean chain) implements Control {}

    record Savepoint(String name) implements Control {}

    record RollbackToSavepoint(String name) implements Control {}

    record ReleaseSavepoint(String name) implements Control {}

    /** Applies to all later transactions if {@code session}, and otherwise to the next one only. */
    record SetTransaction(boolean session, Characteristics characteristics) implements Control {}

    record SetVariables(List<Assignment> assignments) implements Control {}

    /** SET STATEMENT ... FOR. */
    record SetStatement(List<Assignment> assignments, Tokens statement) implements Control {}

    /** The patience is WAIT or NOWAIT, if either is given. */
    record LockTables(List<TableLock> locks, Span patience) implements Control {}

    record UnlockTables() implements Control {}

    /** CREATE TEMPORARY or DROP TEMPORARY. */
    record Temporary() implements Control {}

    /** The text is an expression that gives the statement. */
    record Prepare(String name, Span text) implements Control {}

    record Execute(String name, List<Span> arguments) implements Control {}

    record ExecuteImmediate(Span text, List<Span> arguments) implements Control {}

    record Deallocate(String name) implements Control {}

    record CallProcedure(TableName procedure, List<Span> arguments) implements Control {}

    record Signal() implements Control {}

    /** Without a condition's number, it asks about the statement. */
    record GetDiagnostics(@Nullable Span condition, List<Item> items) implements Control {
        /** The name is in upper case. */
        public record Item(String variable, String name) {}
    }

    record Use(String database) implements Control {}

    record Kill(Span connectionId, boolean queryOnly) implements Control {}

    /** SHOW WARNINGS or SHOW ERRORS. */
    record ShowConditions(boolean errorsOnly, long offset, long limit) implements Control {}

    /** SHOW COUNT(*) WARNINGS or ERRORS. */
    record CountConditions(boolean errorsOnly) implements Control {}
}
