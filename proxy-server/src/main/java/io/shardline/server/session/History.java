package io.shardline.server.session;

import io.shardline.protocol.SqlException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a session can ask about its earlier statements. */
public final class History {
    /** What {@link #foundRows} gives while the rows of the last query have not been counted. */
    public static final long UNCOUNTED = -1;

    /** That of the statement which this is a step of. */
    private @Nullable History whole;

    private long lastInsertId;
    private boolean generated;
    private long rowCount;
    private long foundRows;
    /** The rows that the present statement's LIMIT skips, which FOUND_ROWS() counts too. */
    private long offset;

    private List<Condition> conditions = List.of();
    private long warningCount;

    /** For a step of a statement, which sees what the statement sees, and leaves it unchanged. */
    public History forStep() {
        History copy = new History();
        copy.whole = this;
        copy.lastInsertId = lastInsertId;
        copy.rowCount = rowCount;
        copy.foundRows = foundRows;
        copy.conditions = conditions;
        copy.warningCount = warningCount;
        return copy;
    }

    /** The id that a step generated, or 0. */
    public long generatedId() {
        return generated ? lastInsertId : 0;
    }

    public void affected(long rows) {
        rowCount = rows;
    }

    public void willSkip(long rows) {
        offset = rows;
    }

    public boolean skips() {
        return offset > 0;
    }

    /** Notes a result of so many rows. An empty page does not tell how many were skipped. */
    public void returned(long rows) {
        found(rows == 0 ? 0 : rows + offset);
    }

    public void found(long rows) {
        rowCount = -1;
        foundRows = rows;
    }

    public void generated(long id) {
        lastInsertId = id;
        generated = true;
    }

    /** LAST_INSERT_ID(x), which counts in whichever step it is evaluated. */
    void assignLastInsertId(long id) {
        lastInsertId = id;
        if (whole != null) {
            whole.assignLastInsertId(id);
        }
    }

    /** Replaces the conditions; {@code count} may exceed what was kept. */
    public void warned(List<Condition> kept, long count) {
        conditions = kept;
        warningCount = count;
    }

    /** Takes out the conditions with a code, which the proxy's own SQL has caused, and returns how many are left. */
    public int dismiss(int code) {
        List<Condition> kept = conditions.stream()
                .filter(condition -> condition.code() != code)
                .toList();
        warned(kept, warningCount - (conditions.size() - kept.size()));
        return (int) warningCount;
    }

    public void failed(SqlException error) {
        rowCount = -1;
        warned(List.of(Condition.of(error)), 1);
    }

    public long lastInsertId() {
        return lastInsertId;
    }

    public long rowCount() {
        return rowCount;
    }

    public long foundRows() {
        return foundRows;
    }

    public List<Condition> conditions() {
        return conditions;
    }

    public long warningCount() {
        return warningCount;
    }

    public long errorCount() {
        return conditions.stream().filter(Condition::isError).count();
    }
}
