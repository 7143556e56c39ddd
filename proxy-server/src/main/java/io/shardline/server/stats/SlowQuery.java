package io.shardline.server.stats;

import io.shardline.routing.digest.StatementText;
import io.shardline.routing.lex.SqlText;
import io.shardline.server.metrics.Seconds;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A statement that took long. Its text is one line. */
public record SlowQuery(
        Instant ended, Trace.Origin origin, @Nullable String database, String text, Outcome outcome) {
    private static final DateTimeFormatter MARIADB_TIME =
            DateTimeFormatter.ofPattern("yyMMdd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter MYSQL_TIME = DateTimeFormatter.ofPattern(
                    "yyyy-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    public Instant began() {
        return ended.minusNanos(outcome.nanos());
    }

    /** Its entry in a slow log. Each product's mysqldumpslow knows only its own header lines, but skips their ends. */
    String entry(boolean mariaDb) {
        String format = "# Time: %s\n# User@Host: %2$s[%2$s] @ %3$s [%3$s]  Id: %4$d\n"
                + "# Query_time: %5$.6f  Lock_time: 0.000000  Rows_sent: %6$d  Rows_examined: 0"
                + (mariaDb ? "\n# " : "  ")
                + "Rows_affected: %7$d  Errno: %8$d  Tier: %9$s  Shards: %10$d\n%11$sSET timestamp=%12$d;\n%13$s;\n";
        return String.format(
                Locale.ROOT,
                format,
                (mariaDb ? MARIADB_TIME : MYSQL_TIME).format(ended),
                StatementText.oneLine(origin.user()).replace(' ', '_'),
                origin.host(),
                origin.connectionId(),
                Seconds.of(outcome.nanos()),
                outcome.rowsSent(),
                outcome.rowsAffected(),
                outcome.errorCode(),
                outcome.tier().label(),
                outcome.shards(),
                database == null ? "" : "use " + name(database) + ";\n",
                began().getEpochSecond(),
                text);
    }

    private static String name(String database) {
        return database.matches("\\w+") ? database : StatementText.oneLine(SqlText.quoteName(database));
    }
}
