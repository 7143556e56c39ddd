package io.shardline.server.admin;

import static io.shardline.server.admin.Column.decimal;
import static io.shardline.server.admin.Column.seconds;
import static io.shardline.server.admin.Column.text;
import static io.shardline.server.admin.Column.utc;
import static io.shardline.server.admin.Column.whole;

import io.shardline.config.Access;
import io.shardline.config.UserRule;
import io.shardline.routing.digest.StatementText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.Shard;
import io.shardline.server.stats.KeyCounts;
import io.shardline.server.stats.ShapeCounts;
import io.shardline.server.stats.SlowQuery;
import io.shardline.server.stats.Tier;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What this proxy's clients do. */
final class WorkloadViews {
    private static final int SHORT_TEXT = 100;
    private static final int LONG_TEXT = 16 << 10;
    private static final int HOT_KEYS_SHOWN = 100;
    private static final double NANOS_PER_MILLI = 1e6;

    static final View<ClientStatus> CLIENTS = View.awaiting(
            "CLIENTS",
            "The clients of this proxy, what each runs, and where it holds connections",
            sources -> sources.clients().apply(user -> true),
            List.of(
                    whole("Id", ClientStatus::id),
                    text("User", ClientStatus::user),
                    text("Host", ClientStatus::host),
                    text("Db", ClientStatus::database),
                    text("State", WorkloadViews::state),
                    seconds("Seconds", ClientStatus::time),
                    text("Holds_servers", client -> String.join(", ", client.servers())),
                    whole("Statements", ClientStatus::statementCount),
                    text(
                            "Statement",
                            client -> client.statement() == null
                                    ? null
                                    : StatementText.shape(client.statement(), LONG_TEXT))));

    static final View<ShapeCounts> TOP_STATEMENTS = View.awaiting(
            "TOP STATEMENTS",
            "Statements by shape since this proxy started, with tier and fan-out; the most total time first",
            sources -> sources.statistics().shapes(),
            List.of(
                    text("Db", shape -> shape.digest().database()),
                    text(
                            "Tier",
                            shape -> shape.tiers().stream().map(Tier::label).collect(Collectors.joining(", "))),
                    decimal("Fan_out", ShapeCounts::meanShards),
                    whole("Max_fan_out", ShapeCounts::maxShards),
                    whole("Calls", ShapeCounts::calls),
                    whole("Errors", ShapeCounts::errors),
                    decimal("Total_ms", shape -> millis(shape.nanos())),
                    decimal("Avg_ms", shape -> millis(shape.nanos() / shape.calls())),
                    decimal("Max_ms", shape -> millis(shape.maxNanos())),
                    whole("Rows_sent", ShapeCounts::rowsSent),
                    whole("Rows_affected", ShapeCounts::rowsAffected),
                    utc("Last_utc", shape -> Instant.now().minus(shape.sinceLastCall())),
                    text("Statement", shape -> shape.digest().text())));

    static final View<KeyCounts> HOT_KEYS = View.awaiting(
            "HOT KEYS",
            "The shard keys that this proxy's statements named most in the last 5 to 10 minutes, from a sample",
            sources -> sources.statistics()
                    .keys()
                    .thenApply(keys -> keys.subList(0, Math.min(keys.size(), HOT_KEYS_SHOWN))),
            List.of(
                    text("Db", key -> key.identity().database()),
                    text("Table", key -> key.identity().table()),
                    text("Key", key -> StatementText.oneLine(key.use().text())),
                    text(
                            "Shards",
                            key -> key.use().shards().stream().map(Shard::name).collect(Collectors.joining(", "))),
                    whole("Statements", KeyCounts::total),
                    whole("Reads", KeyCounts::reads),
                    whole("Writes", KeyCounts::writes)));

    static final View<SlowQuery> SLOW_QUERIES = View.of(
            "SLOW QUERIES",
            "This proxy's last 200 statements that took slow-query or longer, the latest first",
            sources -> sources.statistics().slowQueries(),
            List.of(
                    utc("Began_utc", SlowQuery::began),
                    seconds("Seconds", query -> Duration.ofNanos(query.outcome().nanos())),
                    whole("Client", query -> query.origin().connectionId()),
                    text("User", query -> query.origin().user()),
                    text("Host", query -> query.origin().host()),
                    text("Db", SlowQuery::database),
                    text("Tier", query -> query.outcome().tier().label()),
                    whole("Fan_out", query -> query.outcome().shards()),
                    whole("Rows_sent", query -> query.outcome().rowsSent()),
                    whole("Rows_affected", query -> query.outcome().rowsAffected()),
                    whole("Errno", query -> query.outcome().errorCode()),
                    text("Statement", SlowQuery::text)));

    private WorkloadViews() {}

    /** With MySQL's columns. An admin sees every client, and others those of their own user. */
    static View<ClientStatus> processList(UserRule user, boolean full) {
        return View.awaiting(
                "PROCESSLIST",
                "As on a server",
                sources -> sources.clients().apply(name -> user.access() == Access.ADMIN || name.equals(user.name())),
                List.of(
                        whole("Id", ClientStatus::id),
                        text("User", ClientStatus::user),
                        text("Host", ClientStatus::host),
                        text("db", ClientStatus::database),
                        text("Command", client -> client.statement() == null ? "Sleep" : "Query"),
                        whole("Time", client -> client.time().toSeconds()),
                        text("State", client -> client.statement() == null ? "" : "executing"),
                        text("Info", client -> info(client.statement(), full))));
    }

    private static @Nullable String info(@Nullable Tokens statement, boolean full) {
        if (statement == null) {
            return null;
        }
        String text = StatementText.withValues(statement, full ? LONG_TEXT : SHORT_TEXT);
        return full ? text : text.substring(0, Math.min(text.length(), SHORT_TEXT));
    }

    private static String state(ClientStatus client) {
        return (client.statement() == null ? "idle" : "running") + (client.inTransaction() ? " in transaction" : "");
    }

    private static double millis(long nanos) {
        return (double) nanos / NANOS_PER_MILLI;
    }
}
