package io.shardline.catalog;

import io.shardline.catalog.flavor.Flavor;
import io.shardline.routing.lex.ServerVersion;
import java.sql.SQLException;

/**
 * The global settings of one server that the proxy depends on.
 *
 * @param timeZoneOffsets in January and July, since one zone goes by several names
 */
public record ServerSettings(
        String versionText,
        String sqlMode,
        String characterSet,
        String collation,
        String isolation,
        long maxAllowedPacket,
        long waitTimeoutSeconds,
        int divPrecisionIncrement,
        String timeZoneOffsets,
        boolean foldsTableNames,
        String groupConcatMaxLength,
        String timeNames,
        int weekFormat) {

    public static ServerSettings read(Jdbc jdbc) throws SQLException {
        String query = "SELECT @@version, @@global.sql_mode, @@global.character_set_server, @@global.collation_server,"
                + " @@global." + Flavor.of(jdbc.version()).isolationVariable()
                + ", @@global.max_allowed_packet, @@global.wait_timeout, @@global.div_precision_increment,"
                + " CONCAT(" + offsetOn("2024-01-15") + ", ' in January, ', " + offsetOn("2024-07-15")
                + ", ' in July'),"
                + " @@lower_case_table_names, @@global.group_concat_max_len, @@global.lc_time_names, @@global.default_week_format";
        return jdbc.list(
                        query,
                        row -> new ServerSettings(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                row.getString(5),
                                row.getLong(6),
                                row.getLong(7),
                                row.getInt(8),
                                row.getString(9),
                                row.getInt(10) != 0,
                                row.getString(11),
                                row.getString(12),
                                row.getInt(13)))
                .get(0);
    }

    private static String offsetOn(String day) {
        return "TIME_FORMAT(TIMEDIFF(CONVERT_TZ(TIMESTAMP'%1$s 00:00:00', '+00:00', @@global.time_zone), TIMESTAMP'%1$s 00:00:00'), '%%H:%%i')"
                .formatted(day);
    }

    public ServerVersion version() {
        return ServerVersion.parse(versionText);
    }
}
