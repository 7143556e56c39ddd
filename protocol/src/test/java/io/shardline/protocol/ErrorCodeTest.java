package io.shardline.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ErrorCodeTest {
    private static final Path PAGE = Path.of("../docs/errors.md");

    @Test
    void codesAreUnique() {
        assertThat(Arrays.stream(ErrorCode.values()).map(ErrorCode::code)).doesNotHaveDuplicates();
    }

    @Test
    void exactlyOurOwnErrorsNameARemedy() {
        assertThat(ErrorCode.values()).allMatch(error -> error.remedy().isEmpty() == (error.code() < 9000));
    }

    @Test
    void argumentsStayText() {
        assertThat(ErrorCode.UNKNOWN_DATABASE.exception("%s%n")).hasMessage("Unknown database '%s%n'");
    }

    @Test
    void theReferencePageIsCurrent() throws IOException {
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(PAGE, page());
        }
        assertThat(Files.readString(PAGE))
                .as("regenerate it with: mvn -pl protocol test -Dregenerate")
                .isEqualTo(page());
    }

    private static String page() {
        String rows = Arrays.stream(ErrorCode.values())
                .filter(error -> !error.remedy().isEmpty())
                .sorted(Comparator.comparingInt(ErrorCode::code))
                .map(error -> "| %d | %s | %s | %s |\n"
                        .formatted(
                                error.code(), error.sqlState(), error.pattern().replace("%s", "…"), error.remedy()))
                .collect(Collectors.joining());
        return """
                # Errors

                Where one server would give an error, Shardline gives the same code and SQLSTATE, with logical names in the
                message. These are its own. The table is generated from `ErrorCode`: `mvn -pl protocol test -Dregenerate`.

                | Code | SQLSTATE | Message | Remedy |
                |---|---|---|---|
                """ + rows;
    }
}
