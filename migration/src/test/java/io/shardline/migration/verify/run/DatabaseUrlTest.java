package io.shardline.migration.verify.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.BackendTls;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUrlTest {
    private static final Map<String, String> ENVIRONMENT =
            Map.of("SHARDLINE_SOURCE_PASSWORD", "own", "MYSQL_PWD", "general", "PW", "100%41");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql://u:p@h:1/d                   | p            | mysql://u@h:1/d
            mysql://u:p@h/d/                    | p            | mysql://u@h:3306/d
            mysql://u:a@b:c/d?e#f+@h:1/d        | a@b:c/d?e#f+ | mysql://u@h:1/d
            mysql://u%40x:%40%2F%C3%A9@h/my%20d | @/é          | mysql://u@x@h:3306/my d
            mysql://u@x:50%off@h/d              | 50%off       | mysql://u@x@h:3306/d
            mariadb://u:@[::1]:2/d              | ''           | mysql://u@[::1]:2/d
            mysql://u@h:1/d                     | own          | mysql://u@h:1/d
            mysql://u:${PW}@h/d                 | 100%41       | mysql://u@h:3306/d
            """)
    void takesAUrlAsPeopleTypeIt(String text, String password, String shown) {
        DatabaseUrl url = DatabaseUrl.parse(text, "source", ENVIRONMENT);

        assertThat(url.endpoint().password().value()).isEqualTo(password);
        assertThat(url).hasToString(shown);
    }

    @Test
    void takesTheClientsVariableAndTlsModes() {
        DatabaseUrl url = DatabaseUrl.parse("mysql://u@h/d?ssl-mode=VERIFY_CA", "target", ENVIRONMENT);

        assertThat(url.endpoint().password().value()).isEqualTo("general");
        assertThat(url.endpoint().tls().mode()).isEqualTo(BackendTls.Mode.VERIFY_CA);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql://u:secret/d                  | is not of the form
            postgres://u:secret@h/d             | is not of the form
            mysql://u:secret@h:1                | names no database
            mysql://u:secret@h:70000/d          | from 1 to 65535
            mysql://u@h/d?password=secret       | only the parameters
            mysql://u:secret@h/d?ssl-mode=maybe | must be disabled, required
            mysql://u:secret@h/d?ssl-ca=/no.pem | cannot be read
            mysql://u:${UNSET}@h/d              | UNSET
            """)
    void aMistakeIsNamedWithoutThePassword(String text, String message) {
        assertThatThrownBy(() -> DatabaseUrl.parse(text, "source", ENVIRONMENT))
                .isInstanceOf(VerifyException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret");
    }
}
