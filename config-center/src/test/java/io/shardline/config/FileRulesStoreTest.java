package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.RulesDocument.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileRulesStoreTest {
    @TempDir
    Path directory;

    private Path file;
    private FileRulesStore store;

    @BeforeEach
    void open() throws IOException {
        file = Files.writeString(directory.resolve("rules.yaml"), "first");
        store = new FileRulesStore(file);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void aSaveInProgressIsNotAnEdit() throws IOException {
        assertThat(store.read()).isEqualTo(new Text(1, "first"));
        Files.delete(file);
        assertThat(polls(2)).isEmpty();
        for (String part : List.of("", "sec", "second")) {
            Files.writeString(file, part);
            assertThat(polls(2)).isEmpty();
        }
        assertThat(polls(10)).containsExactly(new Text(2, "second"));
    }

    @Test
    void savingTheSameTextIsNotAnEdit() throws IOException {
        store.read();
        Files.writeString(file, "first");
        assertThat(polls(10)).isEmpty();
    }

    @Test
    void theWatchFollowsRenamesAndLinks() throws Exception {
        BlockingQueue<RulesDocument> edits = new LinkedBlockingQueue<>();
        store.read();
        store.watch(edits::add);
        Files.move(Files.writeString(directory.resolve("draft"), "second"), file, StandardCopyOption.ATOMIC_MOVE);
        assertThat(edits.poll(30, TimeUnit.SECONDS)).isEqualTo(new Text(2, "second"));
        Path link = Files.createSymbolicLink(
                directory.resolve("link"), Files.writeString(directory.resolve("target"), "third"));
        Files.move(link, file, StandardCopyOption.ATOMIC_MOVE);
        assertThat(edits.poll(30, TimeUnit.SECONDS)).isEqualTo(new Text(3, "third"));
    }

    @Test
    void theAcceptedTextOutlivesTheProxyAndIsPrivate() throws IOException {
        store.accepted(new Text(7, "first"));
        try (FileRulesStore later = new FileRulesStore(file)) {
            assertThat(later.read()).isEqualTo(new Text(7, "first"));
        }
        Files.writeString(file, "faulty");
        assertThat(store.read()).isEqualTo(new Text(8, "faulty"));
        assertThat(store.lastAccepted()).contains(new Text(7, "first"));
        Path kept = directory.resolve(".rules.yaml.accepted");
        assertThat(kept).content().isEqualTo("# Accepted by Shardline: format 1, version 7\nfirst");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(kept)))
                .isEqualTo("rw-------");
    }

    @Test
    void aByteOrderMarkChoosesTheEncoding() throws IOException {
        Files.writeString(file, "\uFEFFé", StandardCharsets.UTF_16LE);
        assertThat(store.read()).isEqualTo(new Text(1, "é"));
    }

    @Test
    void anUnreadableFileSaysWhy() throws IOException {
        Files.writeString(file, "é ", StandardCharsets.ISO_8859_1);
        assertUnreadable("save them as UTF-8");
        Files.write(file, new byte[RulesDocument.MAX_BYTES + 1]);
        assertUnreadable("larger than 1 MiB");
        Files.delete(file);
        assertUnreadable("does not exist");
    }

    private void assertUnreadable(String message) {
        assertThatThrownBy(() -> store.read().parse(Map.of()))
                .isInstanceOf(RulesException.class)
                .hasMessageContaining(message);
    }

    private List<RulesDocument> polls(int count) {
        return Stream.generate(store::poll)
                .limit(count)
                .flatMap(Optional::stream)
                .toList();
    }
}
