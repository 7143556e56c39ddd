package io.shardline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class MainTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            serve                                              | --rules=FILE
            serve --rules a.yaml --etcd http://127.0.0.1:1     | mutually exclusive
            serve --prefix /p                                  | --etcd=URL
            serve --etcd http://127.0.0.1                      | is not an etcd URL
            serve --etcd 127.0.0.1:1,ftp://127.0.0.1:2         | 'ftp://127.0.0.1:2' is not an etcd URL
            serve --rules a.yaml --listen 6033                 | '6033' is not HOST:PORT
            serve --rules a.yaml --http 127.0.0.1:70000        | is not HOST:PORT
            rules check                                        | FILE
            rules                                              | Missing required subcommand
            serv                                               | Did you mean: shardline serve
            """)
    void aWrongCommandLineNamesTheMistake(String arguments, String expected) {
        StringWriter errors = new StringWriter();

        int status = Main.commandLine().setErr(new PrintWriter(errors, true)).execute(arguments.split(" ", -1));

        assertThat(status).isEqualTo(2);
        assertThat(errors.toString()).startsWith("shardline: ").contains(expected, "--help");
    }

    @Test
    void addressesAreTakenAsPeopleWriteThem() {
        assertThat(CommandLine.populateCommand(new RulesSource(), "--etcd", "127.0.0.1:1, 127.0.0.1:2")
                        .access()
                        .endpoints())
                .containsExactly(URI.create("http://127.0.0.1:1"), URI.create("http://127.0.0.1:2"));
        assertThat(Endpoints.text(new Endpoints.HostAndPort().convert("[::1]:6033")))
                .isEqualTo("[::1]:6033");
    }
}
