package io.shardline.routing.routine;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.TestTopology;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutineBodyTest {
    private static final LogicalDatabase SHOP =
            Objects.requireNonNull(new TestTopology("""
            layouts:
              by-id: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 2}
            tables:
              items: {layout: by-id, key: id}
              regions: {broadcast: true}
            """, Map.of()).topology().database("shop"));

    private static RoutineBody body(String text) {
        return RoutineBody.of(
                TestTopology.lex("CREATE PROCEDURE sql_notes(IN a INT, OUT b DECIMAL(9, 2)) " + text), SHOP);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT items FROM notes AS items",
                "WITH items AS (SELECT 1) SELECT * FROM items",
                "INSERT INTO shop.notes SELECT * FROM regions ON DUPLICATE KEY UPDATE id = 1",
                "BEGIN DECLARE x, y INT DEFAULT 0; IF a THEN SET x = 1, y = 2, B = 3; END IF; SET x = 2; END",
                "BEGIN DECLARE c CURSOR FOR SELECT id FROM notes; OPEN c; FETCH NEXT FROM c INTO b; CLOSE c; END",
                "BEGIN DROP TABLE IF EXISTS t; CREATE TEMPORARY TABLE t ENGINE = MEMORY SELECT * FROM regions; END",
                "TRUNCATE notes"
            })
    void acceptsWhatOneShardDoesRight(String text) {
        assertThat(body(text).objection()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT COUNT(*) INTO b FROM items                                              | part of 'items'
            SELECT * FROM items_0                                                          | part of 'items_0'
            SELECT * FROM p1.items                                                         | part of 'items'
            IF EXISTS (SELECT 1 FROM items) THEN SET b = 1; END IF                         | part of 'items'
            REPEAT DO 1; UNTIL (SELECT 1 FROM items) END REPEAT                            | part of 'items'
            BEGIN DECLARE x INT DEFAULT (SELECT 1 FROM items); END                         | part of 'items'
            BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION INSERT items VALUES (1); DO 1; END | part of 'items'
            CREATE TEMPORARY TABLE t AS SELECT * FROM notes, items                         | part of 'items'
            UPDATE regions SET id = 1                                                      | one copy of 'regions'
            TRUNCATE regions                                                               | one copy of 'regions'
            SELECT * FROM mysql.user                                                       | schema 'mysql'
            EXECUTE IMMEDIATE 'SELECT 1'                                                   | EXECUTE statement
            SET sql_notes = 0                                                              | system variable
            SET a = 1, @@sql_log_bin = 0                                                   | system variable
            BEGIN BEGIN DECLARE sql_log_bin INT; END; SET sql_log_bin = 0; END             | system variable
            DO GET_LOCK('a', 0)                                                            | named locks
            SELECT DATABASE()                                                              | only the proxy knows
            SELECT 1 INTO OUTFILE 'a'                                                      | files
            CREATE TEMPORARY TABLE t (id INT) ENGINE = CONNECT                             | files
            ALTER TABLE notes ADD id INT                                                   | definition of 'notes'
            """)
    void objectsToTheRest(String text, String reason) {
        assertThat(body(text).objection()).contains(reason);
    }

    @Test
    void findsWhatItLeavesOnItsConnection() {
        RoutineBody body = body("""
                BEGIN
                  SET @one = @read; SELECT @two := 1, 2 INTO @three, b; CALL other(@four);
                  CREATE TEMPORARY TABLE t (id INT); ROLLBACK TO s;
                END""");

        assertThat(body.variables()).containsExactlyInAnyOrder("one", "two", "three", "four");
        assertThat(body.temporaryTables()).containsExactly("t");
        assertThat(body.commits()).isFalse();
        assertThat(body.objectionInExpression()).contains("only a procedure may");
    }
}
