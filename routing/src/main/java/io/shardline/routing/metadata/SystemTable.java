package io.shardline.routing.metadata;

import com.google.common.base.Enums;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Names;
import java.util.Locale;

/** The tables of information_schema that clients can read. */
public enum SystemTable {
    APPLICABLE_ROLES(Scope.NONE),
    CHARACTER_SETS(Scope.SERVER),
    CHECK_CONSTRAINTS("CONSTRAINT_SCHEMA", "TABLE_NAME"),
    COLLATIONS(Scope.SERVER),
    COLLATION_CHARACTER_SET_APPLICABILITY(Scope.SERVER),
    COLUMNS("TABLE_SCHEMA", "TABLE_NAME"),
    COLUMN_PRIVILEGES(Scope.NONE),
    COLUMN_STATISTICS(Scope.NONE),
    ENABLED_ROLES(Scope.NONE),
    ENGINES(Scope.SERVER),
    EVENTS("EVENT_SCHEMA"),
    FILES(Scope.NONE),
    GLOBAL_STATUS(Scope.SERVER),
    GLOBAL_VARIABLES(Scope.SERVER),
    KEYWORDS(Scope.SERVER),
    KEY_COLUMN_USAGE("TABLE_SCHEMA", "TABLE_NAME"),
    PARAMETERS("SPECIFIC_SCHEMA"),
    PARTITIONS("TABLE_SCHEMA", "TABLE_NAME"),
    PLUGINS(Scope.SERVER),
    REFERENTIAL_CONSTRAINTS("CONSTRAINT_SCHEMA", "TABLE_NAME"),
    ROUTINES("ROUTINE_SCHEMA"),
    SCHEMATA("SCHEMA_NAME"),
    SQL_FUNCTIONS(Scope.SERVER),
    STATISTICS("TABLE_SCHEMA", "TABLE_NAME"),
    ST_GEOMETRY_COLUMNS("TABLE_SCHEMA", "TABLE_NAME"),
    ST_SPATIAL_REFERENCE_SYSTEMS(Scope.SERVER),
    TABLES("TABLE_SCHEMA", "TABLE_NAME"),
    TABLE_CONSTRAINTS("TABLE_SCHEMA", "TABLE_NAME"),
    TABLE_PRIVILEGES(Scope.NONE),
    TRIGGERS("EVENT_OBJECT_SCHEMA", "EVENT_OBJECT_TABLE"),
    USER_VARIABLES(Scope.SERVER),
    VIEWS("TABLE_SCHEMA", "TABLE_NAME");

    /** What a row is about. */
    enum Scope {
        /** Nothing that the proxy's users have: they have no files or roles, and no privileges below a database. */
        NONE,
        SERVER,
        DATABASE,
        TABLE
    }

    final Scope scope;
    final String schemaColumn;
    final String tableColumn;

    SystemTable(Scope scope, String schemaColumn, String tableColumn) {
        this.scope = scope;
        this.schemaColumn = schemaColumn;
        this.tableColumn = tableColumn;
    }

    SystemTable(Scope scope) {
        this(scope, "", "");
    }

    SystemTable(String schemaColumn) {
        this(Scope.DATABASE, schemaColumn, "");
    }

    SystemTable(String schemaColumn, String tableColumn) {
        this(Scope.TABLE, schemaColumn, tableColumn);
    }

    /** Fails as a server does for a table that it lacks, which tools that probe for one expect. */
    public static SystemTable named(String name) {
        return Enums.getIfPresent(SystemTable.class, name.toUpperCase(Locale.ROOT))
                .toJavaUtil()
                .orElseThrow(() -> ErrorCode.UNKNOWN_SYSTEM_TABLE.exception(name, Names.INFORMATION_SCHEMA));
    }

    public String qualifiedName() {
        return Names.INFORMATION_SCHEMA + "." + name();
    }
}
