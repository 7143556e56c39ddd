package io.shardline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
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
            serve --etcd 127.0.0.1:1 --etcd-cert a.pem         | go together
            serve --etcd 127.0.0.1:1 --etcd-user root:hunter2  | SHARDLINE_ETCD_PASSWORD
            serve --etcd http://root:hunter2,x@127.0.0.1:1     | takes no login
            serve --etdc http://root:hunter2@127.0.0.1:1       | root:(hidden)@
            serve --rules a.yaml --etcd-password hunter2       | '--etcd-password', '(hidden)'
            serve --rules a.yaml --password=hunter2            | '--password=(hidden)'
            rules undo                                         | rollback
            rules apply a.yaml                                 | --rules=FILE
            rules apply a.yaml --rules b.yaml --timeout 30     | is not a duration
            rules rollback last --rules b.yaml                 | 'last'
            rules check                                        | FILE
            rules                                              | Missing required subcommand
            serv                                               | Did you mean: shardline serve
            """)
    void aWrongCommandLineNamesTheMistake(String arguments, String expected) {
        StringWriter errors = new StringWriter();

        int status = Main.commandLine().setErr(new PrintWriter(errors, true)).execute(arguments.split(" ", -1));

        assertThat(status).isEqualTo(2);
        assertThat(errors.toString())
                .startsWith("shardline: ")
                .contains(expected, "--help")
                .doesNotContain("hunter2");
    }

    static Stream<String> commands() {
        return withSubcommands(Main.commandLine())
                .map(command -> command.getCommandSpec().qualifiedName());
    }

    private static Stream<CommandLine> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(MainTest::withSubcommands));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandGivesItsHelpAndTheVersion(String command) {
        assertThat(output(command + " --help"))
                .contains("Usage: " + command, "--version")
                .doesNotContain("null");
        assertThat(output(command + " --version")).startsWith("shardline ").hasLineCount(1);
    }

    @Test
    void everyCommandAndOptionIsDescribed() {
        withSubcommands(Main.commandLine()).map(CommandLine::getCommandSpec).forEach(command -> {
            assertThat(command.usageMessage().description())
                    .as(command.qualifiedName())
                    .isNotEmpty();
            command.args()
                    .forEach(option ->
                            assertThat(option.description()).as("%s", option).isNotEmpty());
        });
    }

    private static String output(String line) {
        StringWriter text = new StringWriter();
        String[] arguments = line.substring("shardline ".length()).split(" ", -1);
        assertThat(Main.commandLine().setOut(new PrintWriter(text, true)).execute(arguments))
                .isZero();
        return text.toString();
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
