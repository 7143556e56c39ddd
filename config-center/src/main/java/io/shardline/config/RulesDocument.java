package io.shardline.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** What a store held at one time. */
public sealed interface RulesDocument {
    /** Below etcd's default limit on a request. */
    int MAX_BYTES = 1 << 20;

    /** In etcd, the key's revision; for a file, a count of its changes. */
    long version();

    /** The rules, or a {@link RulesException}. */
    default Rules parse(Map<String, String> environment) {
        return RulesParser.parse(text().yaml(), environment);
    }

    /** This document, or a {@link RulesException} that says why there is no text. */
    Text text();

    /** YAML in which {@code ${NAME}} is not expanded. */
    record Text(long version, String yaml) implements RulesDocument {
        @Override
        public Text text() {
            return this;
        }

        @Override
        public String toString() {
            return "rules version " + version;
        }
    }

    /** No text: the file or key is gone, too large or not Unicode. */
    record Unreadable(long version, String reason) implements RulesDocument {
        @Override
        public Text text() {
            throw new RulesException(reason);
        }
    }

    default RulesDocument withVersion(long version) {
        return this instanceof Text text
                ? new Text(version, text.yaml())
                : new Unreadable(version, ((Unreadable) this).reason());
    }

    /** What a file holds, as version 0. */
    static RulesDocument read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return decode(0, in.readNBytes(MAX_BYTES + 1));
        } catch (NoSuchFileException e) {
            return new Unreadable(0, "the file " + file + " does not exist");
        } catch (AccessDeniedException e) {
            return new Unreadable(0, "this user may not read the file " + file);
        } catch (IOException e) {
            return new Unreadable(0, "cannot read the file " + file + ": " + e.getMessage());
        }
    }

    static RulesDocument decode(long version, byte[] bytes) {
        if (bytes.length > MAX_BYTES) {
            return new Unreadable(version, "the rules are larger than 1 MiB; shorten them with anchors");
        }
        StringWriter text = new StringWriter();
        try (UnicodeReader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
            reader.transferTo(text);
        } catch (IOException e) {
            return new Unreadable(version, "the rules are not UTF-8 text; save them as UTF-8");
        }
        return new Text(version, text.toString());
    }
}
