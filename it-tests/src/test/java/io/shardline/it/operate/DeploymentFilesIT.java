package io.shardline.it.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What can be checked of docker/ and the systemd unit with neither an engine nor systemd running. */
class DeploymentFilesIT {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Path DOCKER = ROOT.resolve("docker");

    @TempDir
    Path directory;

    private Path script;
    private List<String> passwords;

    @BeforeEach
    void makePasswords() throws IOException {
        script = Files.copy(DOCKER.resolve("passwords.sh"), directory.resolve("passwords.sh"));
        Programs.run(List.of("sh", script.toString()));
        passwords = Files.readAllLines(directory.resolve(".env"));
    }

    private String withPasswords(List<String> command) {
        return Programs.run(Stream.of(List.of("env"), passwords, command)
                .flatMap(List::stream)
                .toList());
    }

    private JsonNode services() throws IOException {
        Path resolved = directory.resolve("resolved.yaml");
        String compose =
                "if docker compose version >/dev/null 2>&1; then c='docker compose'; else c=docker-compose; fi;"
                        + " $c -f \"$0\" config >\"$1\"";
        withPasswords(
                List.of("sh", "-c", compose, DOCKER.resolve("compose.yaml").toString(), resolved.toString()));
        return new YAMLMapper().readTree(resolved.toFile()).get("services");
    }

    @Test
    void theComposeFileIsValidKeepsToLoopbackAndMountsWhatExists() throws IOException {
        JsonNode services = services();

        assertThat(services.fieldNames())
                .toIterable()
                .contains("db0", "db0-replica", "db1", "etcd", "proxy1", "proxy2", "prometheus", "grafana");
        assertThat(services.findValues("ports").stream().flatMap(JsonNode::valueStream))
                .hasSize(6)
                .allSatisfy(port -> assertThat(port.toString()).contains("127.0.0.1"));
        assertThat(services.findValues("volumes").stream()
                        .flatMap(JsonNode::valueStream)
                        .map(volume ->
                                volume.path("source").asText(volume.asText().replaceFirst(":.*", "")))
                        .filter(source -> source.startsWith("/")))
                .hasSizeGreaterThan(10)
                .allSatisfy(source -> assertThat(Path.of(source)).isRegularFile());
        assertThat(services.findValues("environment").stream()
                        .flatMap(JsonNode::propertyStream)
                        .filter(variable -> variable.getKey().endsWith("PASSWORD")))
                .isNotEmpty()
                .allSatisfy(variable -> assertThat(passwords)
                        .anyMatch(
                                line -> line.endsWith("=" + variable.getValue().asText())));
    }

    @Test
    void nothingStartsWithoutPasswordsAndTheyAreKept() throws IOException {
        List<String> check = List.of("sh", script.toString(), "check");
        assertThat(withPasswords(check)).isEmpty();
        Programs.run(List.of("sh", script.toString()));

        assertThat(Files.readAllLines(directory.resolve(".env"))).isEqualTo(passwords);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve(".env"))))
                .isEqualTo("rw-------");
        passwords.add("GRAFANA_PASSWORD=");
        assertThatThrownBy(() -> withPasswords(check)).hasMessageContaining("GRAFANA_PASSWORD is not set");
    }

    @Test
    void theComposeRulesAreValid() {
        List<String> check =
                List.of("rules", "check", DOCKER.resolve("rules.yaml").toString());

        assertThat(withPasswords(PackagedShardline.command(check))).contains("is valid");
    }

    @Test
    void systemdAcceptsTheUnit() throws IOException {
        Path analyze = Path.of("/usr/bin/systemd-analyze");
        assumeTrue(Files.isExecutable(analyze), "systemd is not installed");
        String unit = Files.readString(ROOT.resolve("distribution/src/main/systemd/shardline.service"))
                .replace(
                        "/opt/shardline/bin/shardline",
                        PackagedShardline.command(List.of()).get(0));
        Path installed = Files.writeString(directory.resolve("shardline.service"), unit);

        assertThat(Programs.run(List.of(analyze.toString(), "verify", installed.toString())))
                .doesNotContain("shardline.service");
    }
}
