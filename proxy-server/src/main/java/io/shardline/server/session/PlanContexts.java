package io.shardline.server.session;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.shardline.config.UserRule;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.server.backend.Settings;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sums up all of a session's state that a plan depends on. */
final class PlanContexts {
    /** Equal contexts are one object, so that the plan cache compares them at no cost. */
    private static final Interner<PlanContext> CONTEXTS = Interners.newWeakInterner();

    private PlanContexts() {}

    /** Refuses settings under which the proxy cannot read statements. */
    static PlanContext of(
            UserRule user,
            @Nullable String database,
            Settings settings,
            Generation generation,
            List<LogicalTable> temporaryTables) {
        Set<SqlMode> modes = SqlMode.parse(settings.text(Settings.SQL_MODE));
        if (modes.contains(SqlMode.ORACLE) || modes.contains(SqlMode.MSSQL)) {
            throw ErrorCode.UNSUPPORTED.exception("sql_mode ORACLE and MSSQL");
        }
        String collation = settings.text(Settings.COLLATION);
        String results = settings.text(Settings.RESULTS_CHARSET);
        String zone = settings.text("time_zone");
        supported(collation);
        return CONTEXTS.intern(new PlanContext(
                user,
                database,
                new Dialect(
                        supported(settings.text(Settings.CLIENT_CHARSET)),
                        modes,
                        generation.profile().version(),
                        generation.profile().zones().named(zone)),
                collation,
                results.isEmpty() ? null : supported(results),
                temporaryTables));
    }

    private static CharacterSet supported(String name) {
        CharacterSet charset = CharacterSet.named(name);
        if (charset == null) {
            throw ErrorCode.UNSUPPORTED.exception(name + " as a connection's character set");
        }
        return charset;
    }
}
