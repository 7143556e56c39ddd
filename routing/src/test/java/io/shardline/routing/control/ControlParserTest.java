package io.shardline.routing.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SystemVariable;
import io.shardline.routing.lex.SystemVariable.Scope;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ControlParserTest {
    private static final Dialect DIALECT = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 101119));

    @Test
    void readsTransactionControl() {
        assertThat(parse("start transaction read only, /*!40100 WITH CONSISTENT SNAPSHOT */"))
                .isEqualTo(new Control.Begin(new Characteristics(null, true), true));
        assertThat(parse("COMMIT WORK AND CHAIN NO RELEASE")).isEqualTo(new Control.End(true, true));
        assertThat(parse("ROLLBACK AND NO CHAIN")).isEqualTo(new Control.End(false, false));
        assertThat(parse("ROLLBACK TO SAVEPOINT `a b`")).isEqualTo(new Control.RollbackToSavepoint("a b"));
        assertThat(parse("ROLLBACK TO savepoint")).isEqualTo(new Control.RollbackToSavepoint("savepoint"));
        assertThat(parse("SET SESSION TRANSACTION READ WRITE, ISOLATION LEVEL READ COMMITTED"))
                .isEqualTo(new Control.SetTransaction(true, new Characteristics(Isolation.READ_COMMITTED, false)));
    }

    @Test
    void splitsASetAtItsOwnCommas() {
        assertThat(parse("SET a = f(1, 2), NAMES x COLLATE y, @b := 3, @@C = 4"))
                .isEqualTo(new Control.SetVariables(List.of(
                        new Assignment.OfSystemVariable(new SystemVariable(Scope.SESSION, "a"), 3, 9),
                        new Assignment.Names(10, 14),
                        new Assignment.OfUserVariable("b", 17, 18),
                        new Assignment.OfSystemVariable(new SystemVariable(Scope.IMPLICIT, "c"), 21, 22))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 1", "SHOW TABLES", "START SLAVE", "INSERT INTO t SET a = 1"})
    void leavesOtherStatementsToTheRouter(String sql) {
        assertThat(parse(sql)).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SET GLOBAL a = 1                         | 1227
            SET a = 1, @@persist.b = 2               | 1227
            SET GLOBAL TRANSACTION READ ONLY         | 1227
            SET STATEMENT @a = 1 FOR SELECT 1        | 1064
            SET PASSWORD = 1                         | 9001
            LOCK TABLES a READ b WRITE               | 1064
            EXECUTE s USING @a,                      | 1064
            BEGIN NOT ATOMIC SELECT 1                | 9001
            KILL USER app                            | 9001
            SET a =                                  | 1064
            SET @a = 1) + (2                         | 1064
            COMMIT now                               | 1064
            START TRANSACTION READ ONLY, READ WRITE  | 1064
            """)
    void refuses(String sql, int code) {
        assertThatThrownBy(() -> parse(sql))
                .isInstanceOfSatisfying(
                        SqlException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    private static Control parse(String sql) {
        return ControlParser.parse(Lexer.lex(sql, DIALECT));
    }
}
