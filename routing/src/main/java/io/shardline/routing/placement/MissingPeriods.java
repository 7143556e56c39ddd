package io.shardline.routing.placement;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import java.time.LocalDate;
import java.util.List;

/** Not an error for the client: a write is to be routed again once these periods have their tables. */
public final class MissingPeriods extends SqlException {
    private static final long serialVersionUID = 1L;

    private final String database;
    private final String table;
    private final transient List<LocalDate> periods;

    MissingPeriods(String database, String table, List<LocalDate> periods) {
        this(
                ErrorCode.PERIOD_UNAVAILABLE.exception(table, periods.get(0), "this statement cannot wait for them"),
                database,
                table,
                periods);
    }

    private MissingPeriods(SqlException unhandled, String database, String table, List<LocalDate> periods) {
        super(unhandled.code(), unhandled.sqlState(), unhandled.getMessage());
        this.database = database;
        this.table = table;
        this.periods = periods;
    }

    public String database() {
        return database;
    }

    public String table() {
        return table;
    }

    /** In order. */
    public List<LocalDate> periods() {
        return periods;
    }
}
