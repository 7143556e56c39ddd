package io.shardline.it.random;

import io.shardline.it.harness.AutumnZone;
import java.util.List;

/** The session settings that episodes run under. */
final class Session {
    static final List<String> SETTINGS = List.of(
            "time_zone = '+05:30'",
            "sql_mode = 'STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY'",
            "sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES'",
            "div_precision_increment = 9",
            "character_set_results = latin1",
            "character_set_results = binary");

    static final String SUMMER_TIME = "time_zone = '" + AutumnZone.NAME + "'";
    static final String OTHER_COLLATION = "NAMES utf8mb4 COLLATE utf8mb4_unicode_ci";

    static final String DEFAULTS =
            "SET NAMES utf8mb4 COLLATE utf8mb4_general_ci, time_zone = '+00:00', sql_mode = DEFAULT,"
                    + " div_precision_increment = DEFAULT, sql_select_limit = DEFAULT, @three = 3";

    private Session() {}
}
