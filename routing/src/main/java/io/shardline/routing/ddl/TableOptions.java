package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.schema.LogicalTable;
import java.util.Locale;
import java.util.Set;

/** The options that follow a table's columns. */
public record TableOptions(TextOptions text) {
    /** The others can read a server's files, its other schemas or other servers. */
    private static final Set<String> LOCAL_ENGINES =
            Functions.words("ARCHIVE ARIA BLACKHOLE CSV HEAP INNODB MEMORY MYISAM ROCKSDB");

    /** Refuses the options that the table cannot have. */
    public static void check(Cursor cursor, LogicalTable table) {
        read(cursor, table);
    }

    /** Reads the options, and refuses those that the table cannot have. */
    static TableOptions read(Cursor cursor, LogicalTable table) {
        TextOptions text = new TextOptions();
        // Partitions have options too, so parentheses are entered.
        while (!cursor.atEnd()) {
            if (cursor.accept("ENGINE")) {
                checkEngine(cursor.optionValue(), table);
            } else if (cursor.sees("DATA", "DIRECTORY")
                    || cursor.sees("INDEX", "DIRECTORY")
                    || cursor.sees("UNION")
                    || isSharedTablespace(cursor.fork())) {
                throw ErrorCode.UNSUPPORTED.exception("table options that name a server's files or other tables");
            } else if (cursor.sees("VALUES", "(")) {
                throw ErrorCode.UNSUPPORTED.exception("making a table from VALUES");
            } else if (cursor.sees("SEQUENCE") && !table.isUnsharded()) {
                throw ErrorCode.UNSAFE_DDL.exception(table.name(), "each shard would have a sequence of its own");
            } else if (cursor.sees("SYSTEM", "VERSIONING") && !table.isUnsharded()) {
                throw ErrorCode.UNSAFE_DDL.exception(table.name(), "each shard would keep a history of its own");
            } else if (!text.accept(cursor) && !cursor.accept("(")) {
                cursor.skip();
            }
        }
        return new TableOptions(text);
    }

    private static boolean isSharedTablespace(Cursor cursor) {
        return cursor.accept("TABLESPACE")
                && !cursor.atEnd()
                && !cursor.optionValue().equals("innodb_file_per_table");
    }

    private static void checkEngine(String name, LogicalTable table) {
        String engine = name.toUpperCase(Locale.ROOT);
        if (!table.isUnsharded() && !engine.equals("INNODB")) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    table.name(), "a write to several shards is atomic only with ENGINE=InnoDB");
        }
        if (!LOCAL_ENGINES.contains(engine)) {
            throw ErrorCode.UNSUPPORTED.exception("ENGINE=" + name);
        }
    }
}
