package io.shardline.migration.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"bb":1,"a":[1.50,1e2]} | {"a": [1.5, 100.0], "bb": 1} | true
            {"a":1,"a":2}           | {"a": 2}                     | true
            "\\u00e9"               | "é"                          | true
            [1,2]                   | [2, 1]                       | false
            [1,23]                  | [12, 3]                      | false
            1                       | "1"                          | false
            9007199254740993        | 9007199254740992             | false
            1 2                     | 1                            | false
            """)
    void documentsAreEqualIfMySqlStoresThemAlike(String left, String right, boolean equal) {
        assertThat(Arrays.equals(Json.canonical(left.getBytes(UTF_8)), Json.canonical(right.getBytes(UTF_8))))
                .isEqualTo(equal);
    }
}
