package io.shardline.routing;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.ddl.DdlPlanner;
import io.shardline.routing.insert.InsertPlanner;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.mask.Masker;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.show.ShowPlanner;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans statements under one snapshot of the rules and schemas, and caches the plans. Shared by all event loops. */
public final class Router {
    /** The cache holds this many bytes of shapes, counting {@link #PLAN_WEIGHT} more for each. */
    private static final long CACHE_WEIGHT = 2 << 20;

    private static final int PLAN_WEIGHT = 256;

    /** The first words of the other statements that a server knows. */
    private static final Set<String> UNSUPPORTED = Functions.words("""
            BACKUP BINLOG CACHE CHANGE CLONE FLUSH GET GRANT HANDLER HELP IMPORT INSTALL
            PURGE RESET RESIGNAL RESTART REVOKE SHUTDOWN START STOP UNINSTALL UNLOCK XA""");

    private final Topology topology;
    private final Cache<Shape, CachedPlan> plans = Caffeine.newBuilder()
            .maximumWeight(CACHE_WEIGHT)
            .weigher((Shape shape, CachedPlan plan) -> shape.size() + PLAN_WEIGHT)
            .build();

    private final Map<String, Masker> maskers = new ConcurrentHashMap<>();

    public Router(Topology topology) {
        this.topology = topology;
    }

    /** The plan of an earlier statement of the same shape, if there is one. Cheap enough for an event loop. */
    public @Nullable Plan cached(Tokens statement, SessionView session) {
        return plans.getIfPresent(shapeOf(statement, session.context()));
    }

    public @Nullable Masker cachedMasker(UserRule user) {
        return maskers.get(user.name());
    }

    /** What a masked user's statements must pass before they are planned. Runs on a worker thread. */
    public Masker masker(UserRule user, Dialect ofNewSessions) {
        Masker masker = new Masker(topology, user, ofNewSessions);
        maskers.put(user.name(), masker);
        return masker;
    }

    public void forget(Tokens statement, SessionView session) {
        plans.invalidate(shapeOf(statement, session.context()));
    }

    /**
     * Plans a statement, and caches the plan if it holds for others of its shape. Runs on a worker thread.
     *
     * @throws io.shardline.protocol.SqlException if the statement is wrong or cannot be served
     */
    public Plan plan(Tokens statement, SessionView session) {
        PlanContext context = session.context();
        refuseBuilds(statement, context);
        String first = statement.is(0, "(") ? "SELECT" : statement.word(0);
        return switch (first) {
            case "SELECT", "WITH", "VALUES", "TABLE", "DO", "UPDATE", "DELETE", "INSERT", "REPLACE" ->
                planData(statement, session);
            case "CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME" -> DdlPlanner.plan(statement, context, topology);
            case "LOAD" -> LoadPlanner.plan(statement, context, topology);
            case "EXPLAIN", "DESCRIBE", "DESC" -> {
                Plan explain = Explain.plan(statement, session, explained -> plan(explained, session));
                yield explain != null ? explain : cache(statement, context, ShowPlanner.plan(statement, topology));
            }
            case "SHOW", "ANALYZE", "OPTIMIZE", "CHECK", "CHECKSUM", "REPAIR" ->
                cache(statement, context, ShowPlanner.plan(statement, topology));
            default -> {
                if (statement.count() == 0) {
                    throw ErrorCode.EMPTY_QUERY.exception();
                }
                throw UNSUPPORTED.contains(first)
                        ? ErrorCode.UNSUPPORTED.exception(first + " statements")
                        : statement.syntaxError(0);
            }
        };
    }

    /** It goes by the tokens, so it holds for DDL and for the bodies of stored programs too. */
    private void refuseBuilds(Tokens statement, PlanContext context) {
        if (!topology.derivedTables().isEmpty()) {
            String database = Objects.requireNonNullElse(context.database(), "");
            IntStream.range(0, shapeLength(statement))
                    .filter(i -> statement.kind(i).isName())
                    .forEach(i -> Names.requireKnown(context, database, statement.name(i)));
        }
    }

    private Plan planData(Tokens statement, SessionView session) {
        PlanContext context = session.context();
        ReadOnlyGuard.check(statement, context, topology);
        Plan substituted = Substitution.plan(statement, session, topology, inner -> plan(inner, session));
        if (substituted != null) {
            return cache(statement, context, substituted);
        }
        if (isPlainInsert(statement)) {
            return cache(statement, context, InsertPlanner.plan(statement, context, topology));
        }
        QueryPlanner.Planned planned = QueryPlanner.plan(statement, context, topology);
        return planned.reusable() ? cache(statement, context, planned.plan()) : planned.plan();
    }

    private Plan cache(Tokens statement, PlanContext context, Plan plan) {
        CachedPlan cached = new CachedPlan(plan);
        plans.put(shapeOf(statement, context), cached);
        return cached;
    }

    private static Shape shapeOf(Tokens statement, PlanContext context) {
        return Shape.of(statement, shapeLength(statement), context);
    }

    /** A plain INSERT's plan reads the rows when it is bound, so they are no part of its shape. */
    static int shapeLength(Tokens statement) {
        return isPlainInsert(statement) ? InsertPlanner.headLength(statement) : statement.count();
    }

    static boolean isPlainInsert(Tokens statement) {
        return (statement.is(0, "INSERT") || statement.is(0, "REPLACE")) && InsertPlanner.handles(statement);
    }
}
