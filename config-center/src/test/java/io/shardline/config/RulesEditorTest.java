package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.RulesDocument.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RulesEditorTest {
    @TempDir
    Path directory;

    private Path file;
    private RulesEditor editor;

    @BeforeEach
    void open() throws IOException {
        file = Files.writeString(directory.resolve("rules.yaml"), "first");
        editor = RulesEditor.ofFile(file);
    }

    private Text write(String yaml) {
        return editor.write(editor.stored(), yaml, "test");
    }

    @Test
    void anEditThatCameFirstIsNotOverwritten() throws IOException {
        RulesDocument read = editor.stored();
        Files.writeString(file, "theirs");

        assertThatThrownBy(() -> editor.write(read, "mine", "test")).hasMessageContaining("nothing was written");
        assertThat(file).hasContent("theirs");
    }

    @Test
    void aMissingFileIsCreatedForItsOwnerOnly() throws IOException {
        Files.delete(file);

        assertThat(editor.findInForce()).isEmpty();
        assertThat(write("first")).isEqualTo(new Text(1, "first"));
        try (Stream<Path> all = Files.walk(directory)) {
            for (Path path : all.filter(path -> !path.endsWith("lock")).toList()) {
                assertThat(permissions(path)).endsWith("------");
            }
        }
    }

    @Test
    void aWriteKeepsTheLinkAndThePermissions() throws IOException {
        Path target = Files.move(file, directory.resolve("target"));
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rw-r-----"));
        Files.createSymbolicLink(file, target);

        write("second");

        assertThat(file).isSymbolicLink();
        assertThat(target).hasContent("second");
        assertThat(permissions(target)).isEqualTo("rw-r-----");
    }

    @Test
    void proxiesAndCommandsAgreeOnVersions() throws Exception {
        try (FileRulesStore one = new FileRulesStore(file);
                FileRulesStore two = new FileRulesStore(file)) {
            one.accepted(one.read().text());
            Files.delete(file);
            one.rejected(one.read().version(), "gone");
            Text third = write("third");
            two.accepted(two.read().text());

            assertThat(third.version()).isEqualTo(3);
            assertThat(List.of(one.read(), two.read(), editor.stored())).containsOnly(third);
        }
    }

    @Test
    void aRolloutNamesTheProxiesThatDoNotRunTheVersion() throws Exception {
        try (FileRulesStore quick = new FileRulesStore(file);
                FileRulesStore slow = new FileRulesStore(file)) {
            quick.accepted(quick.read().text());
            slow.accepted(slow.read().text());
            long version = write("second").version();
            quick.accepted(quick.read().text());
            keepReportsAlive();

            Rollout waiting = editor.await(version, Duration.ZERO);
            assertThat(waiting.running()).hasSize(1);
            assertThat(waiting.problems()).singleElement().asString().contains("version 1", "has not answered");

            slow.rejected(slow.read().version(), "no such file");
            keepReportsAlive();
            Rollout refused = editor.await(version, Duration.ofMinutes(1));
            assertThat(refused.problems()).singleElement().asString().contains("no such file");
            assertThat(refused.isRejectedByAll()).isFalse();
        }
        assertThat(editor.proxies()).isEmpty();
    }

    @Test
    void aProxyThatStopsReportingIsNotCountedAsDone() {
        ProxyReport frozen = new ProxyReport("frozen", 1, null);

        Rollout rollout = Rollout.of(2, List.of(frozen), List.of());

        assertThat(rollout.isComplete()).isFalse();
        assertThat(rollout.problems()).singleElement().asString().contains("frozen", "no longer reports");
    }

    @Test
    void faultyEditsDoNotPushGoodOnesOutOfTheBoundedHistory() throws IOException {
        try (FileRulesStore proxy = new FileRulesStore(file)) {
            for (int edit = 1; edit <= History.ACCEPTED_KEPT + 2; edit++) {
                Files.writeString(file, "good " + edit);
                proxy.accepted(proxy.read().text());
            }
            for (int edit = 1; edit <= History.OTHERS_KEPT + 2; edit++) {
                Files.writeString(file, "faulty " + edit);
                proxy.rejected(proxy.read().version(), "faulty");
            }
        }

        assertThat(editor.history()).hasSize(History.ACCEPTED_KEPT + History.OTHERS_KEPT);
        assertThat(editor.history()).last().extracting(Revision::text).isEqualTo(new Text(3, "good 3"));
        assertThat(directory.resolve(".rules.yaml.state/history_v1/texts/2")).doesNotExist();
        assertThat(editor.predecessor(editor.stored())).contains(editor.inForce());
    }

    @Test
    void withNoProxyOnlyACheckedEditCountsAsInForce() throws IOException {
        try (FileRulesStore proxy = new FileRulesStore(file)) {
            proxy.accepted(proxy.read().text());
        }
        Files.writeString(file, "unchecked");
        assertThat(editor.inForce().yaml()).isEqualTo("first");

        write("checked");

        assertThat(editor.inForce().yaml()).isEqualTo("checked");
        assertThat(editor.history())
                .extracting(revision -> revision.text().yaml())
                .containsExactly("checked", "unchecked", "first");
    }

    /** These stores do not watch, so nothing renews their reports. */
    private void keepReportsAlive() throws IOException {
        try (Stream<Path> reports = Files.list(directory.resolve(".rules.yaml.state/proxies"))) {
            for (Path report : reports.toList()) {
                Files.setLastModifiedTime(report, FileTime.from(Instant.now().plus(Duration.ofHours(1))));
            }
        }
    }

    private static String permissions(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
