package io.shardline.migration.cutover;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.move.MoveBook;
import java.sql.SQLException;
import java.time.Duration;

/** Takes the proxies from a move's old tables to its new ones. */
public final class Cutover implements AutoCloseable {
    /** Work of the runner's that a cutover calls for. It may be called from any thread, and be interrupted. */
    public interface Step {
        void run() throws SQLException, InterruptedException;
    }

    /** What one try has come to. */
    public sealed interface Outcome {
        /** The new rules are live. */
        record Switched(Duration pause) implements Outcome {}

        /** The old tables serve as before, and the move is ready for another try. */
        record Undone(String reason) implements Outcome {}
    }

    /** @param catchUp returns once the shadows hold everything that was committed on the sources before the call */
    public Cutover(MoveBook book, Relocation relocation, Step catchUp) {}

    /** Completes or undoes a cutover that an earlier runner left, and takes back its read shift. */
    public void settle() throws SQLException, InterruptedException {
        throw new UnsupportedOperationException();
    }

    /** Waits until every proxy complies with the record as it is now. False if one does not, within a few seconds. */
    public boolean awaitProxies() throws SQLException, InterruptedException {
        throw new UnsupportedOperationException();
    }

    /** Returns once every proxy refuses writes to the moving tables, and has none under way. */
    public void stopWrites() throws SQLException, InterruptedException {
        throw new UnsupportedOperationException();
    }

    public void resumeWrites() throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** Sends this share of reads to the new layout, for as long as this object is open. The move must be ready. */
    public void shiftReads(int percent) throws SQLException, InterruptedException {
        throw new UnsupportedOperationException();
    }

    /** @param beforeCommit runs inside the pause, with the old tables fenced and the shadows complete */
    public Outcome cutOver(Step beforeCommit) throws SQLException, InterruptedException {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
