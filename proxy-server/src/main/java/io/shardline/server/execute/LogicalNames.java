package io.shardline.server.execute;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.ConstraintNames;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts logical names where a shard's reply has physical ones. */
final class LogicalNames {
    private static final Pattern QUOTED_NAME = Pattern.compile("`([^`]+)`");

    private LogicalNames() {}

    static List<ColumnDefinition> in(List<ColumnDefinition> columns, ShardStatement statement, Charset encoding) {
        List<ColumnDefinition> mapped = new ArrayList<>(columns.size());
        for (ColumnDefinition column : columns) {
            mapped.add(column.schema().length == 0 ? column : in(column, statement, encoding));
        }
        return mapped;
    }

    private static ColumnDefinition in(ColumnDefinition column, ShardStatement statement, Charset encoding) {
        ColumnDefinition mapped = column;
        for (PhysicalTable table : statement.tables()) {
            if (!Arrays.equals(column.schema(), encoded(table.schemaBytes(), encoding))) {
                continue;
            }
            byte[] database = encoded(table.logicalDatabaseBytes(), encoding);
            byte[] physical = encoded(table.nameBytes(), encoding);
            if (Arrays.equals(column.originalTable(), physical)) {
                byte[] logical = encoded(table.logicalNameBytes(), encoding);
                return column.withOrigin(
                        database, Arrays.equals(column.table(), physical) ? logical : column.table(), logical);
            }
            // A column of a view or a derived table, unless a later table matches.
            mapped = column.withOrigin(database, column.table(), column.originalTable());
        }
        return mapped;
    }

    private static byte[] encoded(byte[] utf8, Charset encoding) {
        return encoding.equals(StandardCharsets.UTF_8)
                ? utf8
                : new String(utf8, StandardCharsets.UTF_8).getBytes(encoding);
    }

    static SqlException in(SqlException error, ShardStatement statement) {
        return new SqlException(error.code(), error.sqlState(), in(error.getMessage(), statement));
    }

    /** Replaces only the forms in which servers name tables, since messages quote users' values too. */
    static String in(String message, ShardStatement statement) {
        String text = message;
        for (PhysicalTable table : statement.tables()) {
            Shard shard = table.shard();
            text = text.replace(shard.schema() + "." + table.name(), shard.database() + "." + table.logicalName())
                    .replace(SqlText.quoteName(table.name()), SqlText.quoteName(table.logicalName()))
                    .replace("'" + table.name() + ".", "'" + table.logicalName() + ".")
                    .replace("'" + table.name() + "_chk_", "'" + table.logicalName() + "_chk_")
                    .replace("'" + table.name() + "_ibfk_", "'" + table.logicalName() + "_ibfk_")
                    .replace("' in '" + table.name() + "'", "' in '" + table.logicalName() + "'")
                    .replace("able '" + table.name() + "'", "able '" + table.logicalName() + "'");
            text = withDatabase(text, shard);
        }
        // A constraint's error names tables that the statement does not.
        Shard shard = statement.shard();
        text = QUOTED_NAME
                .matcher(text)
                .replaceAll(name -> Matcher.quoteReplacement(
                        '`' + ConstraintNames.logical(shard.logicalName(name.group(1)), shard) + '`'));
        return withDatabase(ConstraintNames.withoutCopyMark(text), shard);
    }

    private static String withDatabase(String text, Shard shard) {
        return text.replace(SqlText.quoteName(shard.schema()) + ".", SqlText.quoteName(shard.database()) + ".")
                .replace("'" + shard.schema() + ".", "'" + shard.database() + ".")
                .replace("atabase '" + shard.schema() + "'", "atabase '" + shard.database() + "'")
                .replace(" " + shard.schema() + ".", " " + shard.database() + ".");
    }
}
