package io.shardline.routing.ddl;

import static io.shardline.routing.schema.TestTopology.column;
import static io.shardline.routing.schema.TestTopology.lex;
import static io.shardline.routing.schema.TestTopology.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.TestTopology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DdlPlannerTest {
    private static final TableSchema KEYED = new TableSchema(
            List.of(column("k", "int", null, false), column("v", "int", null, false)), List.of(List.of("k")), false);

    private final TestTopology shop = new TestTopology("""
            layouts:
              l: {function: hash, shards: [s0, s1], tables-per-shard: 2}
              m: {function: mod, shards: [s0, s1]}
            tables:
              t: {layout: l, key: k}
              n: {layout: l, key: k}
              other: {layout: m, key: k, ids: snowflake}
              copied: {broadcast: true}
            """, Map.of("t", KEYED, "copied", KEYED, "plain", KEYED));

    private List<String> statements(String sql) {
        Route route = DdlPlanner.plan(lex(sql), shop.context(), shop.topology()).bind(lex(sql), shop);
        return texts(((Route.Ddl) route).statements());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE TABLE n (k INT) /*! ENGINE = innodb */          | 4 | CREATE TABLE p1.n_3 (k INT) ENGINE = innodb
            CREATE TABLE n (id SERIAL, k NCHAR(3) BINARY)          | 4 | CREATE TABLE p1.n_3 (id SERIAL, k NCHAR(3) BINARY)
            CREATE TABLE n (k INT REFERENCES t (k))                | 4 | CREATE TABLE p1.n_3 (k INT REFERENCES p1.t_3 (k))
            ALTER TABLE t ADD FOREIGN KEY (v) REFERENCES copied(k) | 4 | ALTER TABLE p1.t_3 ADD FOREIGN KEY (v) REFERENCES p1.copied(k)
            ALTER TABLE t DROP v, DROP KEY k, ADD w INT AFTER k    | 4 | ALTER TABLE p1.t_3 DROP v, DROP KEY k, ADD w INT AFTER k
            ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4         | 4 | ALTER TABLE p1.t_3 CONVERT TO CHARACTER SET utf8mb4
            CREATE UNIQUE INDEX i ON t (v, k DESC)                 | 4 | CREATE UNIQUE INDEX i ON p1.t_3 (v, k DESC)
            ALTER TABLE t MODIFY k BIGINT NOT NULL                 | 4 | ALTER TABLE p1.t_3 MODIFY k BIGINT NOT NULL
            DROP INDEX i ON copied                                 | 4 | DROP INDEX i ON p3.copied
            ALTER TABLE t ADD CONSTRAINT f FOREIGN KEY (k) REFERENCES t (k) | 4 | ALTER TABLE p1.t_3 ADD CONSTRAINT f$shard3 FOREIGN KEY (k) REFERENCES p1.t_3 (k)
            ALTER TABLE t DROP FOREIGN KEY t_ibfk_2                | 4 | ALTER TABLE p1.t_3 DROP FOREIGN KEY t_3_ibfk_2
            CREATE DEFINER = a@b VIEW w AS SELECT shop.t.k FROM t  | 1 | CREATE VIEW p0.w AS SELECT t.k FROM p0.t_0 AS t
            CREATE TABLE x LIKE t                                  | 1 | CREATE TABLE p0.x LIKE p0.t_0
            RENAME TABLE t TO n                                    | 4 | RENAME TABLE p1.t_3 TO p1.n_3
            ALTER DATABASE DEFAULT CHARSET = latin1                | 4 | ALTER DATABASE p3 DEFAULT CHARSET = latin1
            TRUNCATE t                                             | 4 | TRUNCATE p1.t_3
            DROP TABLE IF EXISTS t, t_0, other                     | 2 | DROP TABLE IF EXISTS p1.t_1, p1.t_3, p1.other
            RENAME TABLE plain TO old                              | 1 | RENAME TABLE p0.plain TO p0.old
            CREATE TABLE x (a TEXT) ENGINE=MyISAM                  | 1 | CREATE TABLE p0.x (a TEXT) ENGINE=MyISAM
            """)
    void reachesEveryPhysicalTable(String sql, int count, String last) {
        assertThat(statements(sql)).hasSize(count).last().isEqualTo(last);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE TABLE n (v INT)                                        | no column 'k'
            CREATE TABLE n (k TIMESTAMP)                                  | time zone
            CREATE TABLE n (v INT, k INT AS (v + 1))                      | generated
            CREATE TABLE n (k DATETIME ON UPDATE NOW())                   | ON UPDATE
            CREATE TABLE n (k CHAR(3)) COLLATE utf8mb4_czech_ci           | utf8mb4_czech_ci
            CREATE TABLE other (k CHAR(3))                                | needs an integer column
            CREATE TABLE other (k INT AUTO_INCREMENT KEY)                 | BIGINT
            CREATE TABLE n (k INT, email TEXT UNIQUE)                     | unique key on (email)
            CREATE TABLE n (k CHAR(9), PRIMARY KEY (k(3)))                | no global index could enforce
            CREATE TABLE n (k INT) /*! ENGINE=MyISAM */                   | InnoDB
            CREATE TABLE n (k INT, v INT REFERENCES t (k))                | another shard
            CREATE TABLE other (k INT, FOREIGN KEY (k) REFERENCES t (k))  | another shard
            CREATE TABLE x (k INT REFERENCES t (k))                       | another shard
            CREATE TABLE x (k INT REFERENCES p1.t_1 (k))                  | Access denied
            CREATE TABLE n (k INT REFERENCES t (k) ON DELETE CASCADE)     | cascade
            CREATE TABLE x (u CHAR(9) DEFAULT (USER()))                   | USER in a table's definition
            CREATE TABLE x (k INT) ENGINE=FEDERATED                       | ENGINE=FEDERATED
            CREATE TABLE x (k INT) DATA DIRECTORY = '/tmp'                | server's files
            CREATE TABLE x (a INT, b INT DEFAULT (@v := a))               | := in a table's definition
            CREATE TEMPORARY TABLE x (k INT)                              | temporary
            CREATE TABLE t_0 (k INT)                                      | uses that name
            CREATE TABLE T (k INT)                                        | differs only in case
            CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.k = 1 | shard by shard
            CREATE VIEW w AS SELECT * FROM p1.t_1                         | Access denied
            CREATE VIEW w AS SELECT * FROM information_schema.tables      | information_schema in a view
            CREATE VIEW n AS SELECT 1                                     | sharded or broadcast table
            RENAME TABLE t TO other                                       | in the same way
            RENAME TABLE t TO n, n TO t                                   | at one moment
            CREATE DATABASE shop                                          | database exists
            DROP DATABASE shop                                            | DROP DATABASE
            DROP TABLE t_0                                                | Unknown table 'shop.t_0'
            ALTER TABLE t ADD w INT, MODIFY K SMALLINT                    | placed by
            ALTER TABLE t MODIFY k BIGINT UNSIGNED                        | placed by
            ALTER TABLE t CHANGE COLUMN k j INT                           | placed by
            ALTER TABLE t RENAME COLUMN k TO j                            | placed by
            ALTER TABLE t DROP `k`                                        | placed by
            ALTER TABLE t ADD (w INT, id SERIAL)                          | number its rows
            ALTER TABLE t MODIFY v INT AUTO_INCREMENT                     | number its rows
            ALTER TABLE copied ADD u CHAR(36) DEFAULT (UUID())            | would fill 'u'
            ALTER TABLE t ADD w DOUBLE UNIQUE                             | unique key on (w)
            ALTER TABLE t COMMENT 'c' ENGINE Aria                         | InnoDB
            ALTER TABLE t EXCHANGE PARTITION p WITH TABLE plain           | reads another table
            ALTER TABLE t RENAME TO x                                     | cannot be renamed
            RENAME TABLE plain TO n                                       | cannot be renamed
            """)
    void refusesBeforeAnythingRuns(String sql, String reason) {
        assertThatThrownBy(() -> statements(sql)).hasMessageContaining(reason);
    }
}
