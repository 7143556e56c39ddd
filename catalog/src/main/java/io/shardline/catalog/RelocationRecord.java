package io.shardline.catalog;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** A row of {@code _shardline.relocations_v1}, of which each server that takes part in a move has a copy. */
record RelocationRecord(State state, RelocationPlan plan) {
    enum State {
        /** The old placements are recorded on this server. */
        PLANNED,
        /** The new ones are, and the old tables are kept. */
        RECORDED,
        /** The row remains so that its generation is not used again. */
        ENDED
    }

    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS _shardline.relocations_v1 (generation BIGINT PRIMARY KEY,
              state VARCHAR(16) NOT NULL, plan LONGTEXT NOT NULL) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    /** Spares a proxy that never sees a move the loading of a JSON library. */
    private static final class Json {
        static final JsonMapper MAPPER = JsonMapper.builder()
                .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
                .build();
    }

    static Optional<RelocationRecord> find(Jdbc jdbc, long generation) throws SQLException {
        return read(jdbc, "generation = " + generation).stream().findFirst();
    }

    static List<RelocationRecord> inState(Jdbc jdbc, State state) throws SQLException {
        return read(jdbc, "state = '" + state + "'");
    }

    /** 0 if there is none. */
    static long lastGeneration(Jdbc jdbc) throws SQLException {
        return jdbc
                .listIfExists("SELECT MAX(generation) FROM _shardline.relocations_v1", row -> row.getLong(1))
                .stream()
                .findFirst()
                .orElse(0L);
    }

    private static List<RelocationRecord> read(Jdbc jdbc, String condition) throws SQLException {
        return jdbc.listIfExists(
                "SELECT state, plan FROM _shardline.relocations_v1 WHERE " + condition,
                row -> new RelocationRecord(State.valueOf(row.getString(1)), decode(row.getString(2))));
    }

    static RelocationPlan decode(String json) throws SQLException {
        try {
            return Json.MAPPER.readValue(json, RelocationPlan.class);
        } catch (JsonProcessingException e) {
            throw new SQLException("a row of _shardline.relocations_v1 cannot be read: " + e.getOriginalMessage(), e);
        }
    }

    static String encode(RelocationPlan plan) {
        return Json.MAPPER.valueToTree(plan).toString();
    }

    static void store(Jdbc jdbc, RelocationPlan plan) throws SQLException {
        jdbc.execute(CREATE);
        jdbc.execute(
                "REPLACE INTO _shardline.relocations_v1 VALUES (?, ?, ?)",
                plan.generation(),
                State.PLANNED.name(),
                encode(plan));
        jdbc.execute(
                "DELETE FROM _shardline.relocations_v1 WHERE state = ? AND generation < ?",
                State.ENDED.name(),
                plan.generation());
    }

    static void setState(Jdbc jdbc, long generation, State state) throws SQLException {
        jdbc.execute("UPDATE _shardline.relocations_v1 SET state = ? WHERE generation = ?", state.name(), generation);
    }
}
