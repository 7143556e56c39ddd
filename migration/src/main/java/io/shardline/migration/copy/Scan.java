package io.shardline.migration.copy;

import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Hands out the rows of one part in chunks, to any number of threads. */
sealed interface Scan permits KeyScan, WholeScan {
    Part part();

    boolean hasEnded();

    /** The key after which another scan could go on; null if there is none. */
    @Nullable
    Row passed();

    /** Goes on after what another scan had passed; empty if that had ended. */
    void resumeAfter(Optional<Row> earlier);

    List<Row> next(int limit) throws SQLException;

    default void abandon() {}
}
