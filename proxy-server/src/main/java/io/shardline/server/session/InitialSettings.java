package io.shardline.server.session;

import io.shardline.protocol.Capability;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.HandshakeCollations;
import io.shardline.protocol.HandshakeResponse;
import io.shardline.server.backend.Settings;
import io.shardline.server.control.ServerProfile;
import java.util.Map;
import java.util.Objects;

/**
 * The settings that a login starts with. They spell out the variables that the lexer depends on, so that no server
 * reads a statement under other defaults than it was planned with.
 */
final class InitialSettings {
    private InitialSettings() {}

    static Settings of(HandshakeResponse login, ServerProfile profile) {
        String collation = collation(login.collation(), profile);
        String charset = Settings.literal(
                Objects.requireNonNull(CharacterSet.named(collation)).sqlName());
        String modes = profile.sqlMode();
        if (login.has(Capability.IGNORE_SPACE)) {
            modes = modes.isEmpty() ? "IGNORE_SPACE" : modes + ",IGNORE_SPACE";
        }
        return Settings.NONE.with(Map.of(
                Settings.CLIENT_CHARSET,
                charset,
                Settings.RESULTS_CHARSET,
                charset,
                Settings.COLLATION,
                Settings.literal(collation),
                Settings.SQL_MODE,
                Settings.literal(modes)));
    }

    private static String collation(int id, ServerProfile profile) {
        if (id == 0
                || (id == HandshakeCollations.MYSQL_8_DEFAULT
                        && profile.version().mariaDb())) {
            return profile.characterSet().equals("utf8mb4") ? profile.collation() : "utf8mb4_general_ci";
        }
        String name = HandshakeCollations.name(id);
        if (name == null) {
            throw ErrorCode.UNKNOWN_CHARACTER_SET.exception("collation number " + id);
        }
        return name;
    }
}
