package io.shardline.catalog;

import io.shardline.routing.lex.ServerVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The settings that servers must share to act as one. */
public final class ServerAgreement {
    private static final int OLDEST_MARIADB = 10_11_00;
    private static final int OLDEST_MYSQL = 8_00_00;

    private record Setting(String name, Function<ServerSettings, Object> value) {}

    /** With these, a statement's result would depend on the shard that runs it. */
    private static final List<Setting> MUST_AGREE = List.of(
            new Setting("product", server -> server.version().mariaDb() ? "MariaDB" : "MySQL"),
            new Setting("sql_mode", ServerSettings::sqlMode),
            new Setting("transaction isolation", ServerSettings::isolation),
            new Setting("div_precision_increment", ServerSettings::divPrecisionIncrement),
            new Setting("group_concat_max_len", ServerSettings::groupConcatMaxLength),
            new Setting("lc_time_names", ServerSettings::timeNames),
            new Setting("default_week_format", ServerSettings::weekFormat),
            new Setting("time zone", ServerSettings::timeZoneOffsets),
            new Setting("lower_case_table_names", ServerSettings::foldsTableNames));

    private ServerAgreement() {}

    /** Why these servers cannot act as one; empty if they can. */
    public static Optional<String> objection(Map<String, ServerSettings> servers) {
        Map.Entry<String, ServerSettings> first = servers.entrySet().iterator().next();
        for (Map.Entry<String, ServerSettings> server : servers.entrySet()) {
            ServerVersion version = server.getValue().version();
            if (version.number() < (version.mariaDb() ? OLDEST_MARIADB : OLDEST_MYSQL)) {
                return Optional.of("server " + server.getKey() + " runs "
                        + server.getValue().versionText() + "; Shardline needs MariaDB 10.11, MySQL 8.0 or later");
            }
            for (Setting setting : MUST_AGREE) {
                Object expected = setting.value().apply(first.getValue());
                Object found = setting.value().apply(server.getValue());
                if (!expected.equals(found)) {
                    return Optional.of(
                            "the servers differ in their " + setting.name() + ": " + first.getKey() + " has '"
                                    + expected + "' and " + server.getKey() + " has '" + found + "'; make them agree");
                }
            }
        }
        return Optional.empty();
    }
}
