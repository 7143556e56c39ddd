package io.shardline.routing.plan;

import io.shardline.config.Access;
import io.shardline.config.BuildName;
import io.shardline.config.Maintainer;
import io.shardline.config.TableRule;
import io.shardline.config.UserLimits;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import org.jspecify.annotations.Nullable;

/** Resolves the names that a user writes. Only logical databases that the user is granted can be reached. */
public final class Names {
    public static final String INFORMATION_SCHEMA = "information_schema";

    private Names() {}

    /** The table, which need not exist yet. A null database means the current one. */
    public static LogicalTable resolve(
            Topology topology, PlanContext context, @Nullable String database, String table) {
        LogicalDatabase found = database(topology, context, database);
        requireKnown(context, found.name(), table);
        LogicalTable temporary = context.temporaryTable(database, table);
        return temporary != null ? temporary : found.table(table);
    }

    /** To all but the maintainer, the builds of derived tables do not exist. */
    public static void requireKnown(PlanContext context, String database, String table) {
        if (BuildName.numberIn(table) > 0 && !Maintainer.is(context.user())) {
            throw ErrorCode.NO_SUCH_TABLE.exception(database, table);
        }
    }

    /** The table, or error 1146 if it has not been created. */
    public static LogicalTable existing(
            Topology topology, PlanContext context, @Nullable String database, String table) {
        LogicalTable resolved = resolve(topology, context, database, table);
        if (resolved.schema() == null) {
            throw ErrorCode.NO_SUCH_TABLE.exception(resolved.database(), table);
        }
        return resolved;
    }

    /** The named database, or the current one for null. */
    public static LogicalDatabase database(Topology topology, PlanContext context, @Nullable String database) {
        String name = database != null ? database : context.database();
        if (name == null) {
            throw ErrorCode.NO_DATABASE.exception();
        }
        // The grant is checked first, so that the error does not tell which databases exist.
        if (isInformationSchema(name) || !context.user().mayUse(name)) {
            throw ErrorCode.DATABASE_ACCESS_DENIED.exception(context.user().name(), name);
        }
        LogicalDatabase found = topology.database(name);
        if (found == null) {
            throw ErrorCode.UNKNOWN_DATABASE.exception(name);
        }
        return found;
    }

    /** Whether a name with this qualifier (null: the current database) lies in information_schema. */
    public static boolean inInformationSchema(PlanContext context, @Nullable String database) {
        return isInformationSchema(database != null ? database : context.database());
    }

    private static boolean isInformationSchema(@Nullable String database) {
        return INFORMATION_SCHEMA.equalsIgnoreCase(database);
    }

    /** Where a statement that names no table runs: the default shard of the current database, or else of any. */
    public static Shard anyShard(Topology topology, PlanContext context) {
        String current = context.database();
        LogicalDatabase database = current == null ? null : topology.database(current);
        if (database != null) {
            return database.defaultShard();
        }
        return topology.databases().stream()
                .filter(candidate -> context.user().mayUse(candidate.name()))
                .findFirst()
                .or(() -> topology.databases().stream().findFirst())
                .orElseThrow(ErrorCode.NO_DATABASE::exception)
                .defaultShard();
    }

    /** Refuses to read or change a table on all its shards if the user has {@code scatter: deny}. */
    public static void requireScatter(PlanContext context, LogicalTable table) {
        if (context.user().limits().scatter() == UserLimits.Scatter.DENY
                && table.rule() instanceof TableRule.Sharded sharded) {
            throw ErrorCode.SCATTER_DENIED.exception(
                    table.name(),
                    String.join(", ", sharded.key()),
                    context.user().name());
        }
    }

    /** Refuses a command (such as UPDATE) on a table if the user may only read. */
    public static void requireWriter(PlanContext context, String command, String table) {
        if (context.user().access() == Access.READ_ONLY) {
            throw ErrorCode.COMMAND_DENIED.exception(command, context.user().name(), table);
        }
    }

    /** Refuses a way of reading that locks out writers if the user may only read. */
    public static void requireLocker(PlanContext context, String way) {
        if (context.user().access() == Access.READ_ONLY) {
            throw ErrorCode.READER_WOULD_LOCK.exception(context.user().name(), way);
        }
    }

    /** Like {@link #existing}, for a table whose rows a command changes. */
    public static LogicalTable written(
            Topology topology, PlanContext context, String command, @Nullable String database, String table) {
        requireWriter(context, command, table);
        if (context.temporaryTable(database, table) == null) {
            requireNotDerived(database(topology, context, database), table);
        }
        return existing(topology, context, database, table);
    }

    public static void requireNotDerived(LogicalDatabase database, String table) {
        if (database.derived(table) != null) {
            throw ErrorCode.DERIVED_READ_ONLY.exception(table);
        }
    }
}
