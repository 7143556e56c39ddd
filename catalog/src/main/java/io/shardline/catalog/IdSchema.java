package io.shardline.catalog;

import io.shardline.config.IdKind;
import io.shardline.routing.schema.LogicalTable;

/** The tables in which proxies share a database's ids, on the server of its default shard. Each is made at its first use. */
public final class IdSchema {
    public static final String SEQUENCES = "_shardline.id_sequences_v1";
    public static final String WORKERS = "_shardline.id_workers_v1";
    public static final String LEADS = "_shardline.id_leads_v1";

    public static final String CREATE_SEQUENCES = "CREATE TABLE IF NOT EXISTS " + SEQUENCES
            + " (database_name VARBINARY(256) NOT NULL, table_name VARBINARY(256) NOT NULL,"
            + " next_id BIGINT NOT NULL, epoch BIGINT NOT NULL, generation BIGINT NOT NULL,"
            + " issuer VARCHAR(36) CHARACTER SET ascii NOT NULL, quiet_at BIGINT NOT NULL,"
            + " PRIMARY KEY (database_name, table_name)) ENGINE=InnoDB";

    public static final String CREATE_WORKERS = "CREATE TABLE IF NOT EXISTS " + WORKERS
            + " (worker SMALLINT NOT NULL PRIMARY KEY, holder VARCHAR(36) CHARACTER SET ascii NOT NULL,"
            + " reserved_through BIGINT NOT NULL, expires_at BIGINT NOT NULL) ENGINE=InnoDB";

    public static final String CREATE_LEADS = "CREATE TABLE IF NOT EXISTS " + LEADS
            + " (database_name VARBINARY(256) NOT NULL, table_name VARBINARY(256) NOT NULL, lead_millis BIGINT NOT NULL,"
            + " PRIMARY KEY (database_name, table_name)) ENGINE=InnoDB";

    /** The issuer of a sequence that Redis deals out. */
    public static final String REDIS = "redis";

    /** Starts the issuer of a sequence that a move has taken to another server. */
    public static final String MOVED = ">";

    private IdSchema() {}

    /** Whether the table's AUTO_INCREMENT column, if it has one, is filled from a row of {@link #SEQUENCES}. */
    public static boolean usesSequence(LogicalTable table) {
        IdKind kind = table.rule().ids();
        return kind == IdKind.REDIS || (kind != IdKind.SNOWFLAKE && !table.isUnsharded());
    }
}
