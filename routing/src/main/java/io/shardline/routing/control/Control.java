package io.shardline.routing.control;

import java.util.List;

/** A statement that the session carries out itself. */
public sealed interface Control {
    /** Nothing but comments; or UNLOCK TABLES, since no session can lock any. */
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

    record Use(String database) implements Control {}

    record Kill(long connectionId, boolean queryOnly) implements Control {}

    /** SHOW WARNINGS or SHOW ERRORS. */
    record ShowConditions(boolean errorsOnly, long offset, long limit) implements Control {}

    /** SHOW COUNT(*) WARNINGS or ERRORS. */
    record CountConditions(boolean errorsOnly) implements Control {}
}
