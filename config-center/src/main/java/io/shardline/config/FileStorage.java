package io.shardline.config;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A rules file, with {@code .FILE.accepted} and the directory {@code .FILE.state} beside it. A version counts the
 * file's changes. It goes on from the last one on record, so that proxies and commands give a text the same number.
 */
final class FileStorage implements Storage {
    private final Path file;
    private final Path acceptedFile;
    private final Path state;

    FileStorage(Path file) {
        this.file = file;
        this.acceptedFile = file.toAbsolutePath().resolveSibling("." + file.getFileName() + ".accepted");
        this.state = acceptedFile.resolveSibling("." + file.getFileName() + ".state");
    }

    @Override
    public String location() {
        return file.toString();
    }

    @Override
    public RulesDocument read() throws IOException {
        RulesDocument content = RulesDocument.read(file);
        return content.withVersion(Files.exists(file) ? number(content, 0) : 0);
    }

    /** The version of what the file holds now, above {@code least}. */
    long number(RulesDocument content, long least) throws IOException {
        Optional<RulesDocument> last = Stream.concat(new History(this).latest().stream(), accepted().stream())
                .max(Comparator.comparingLong(RulesDocument::version));
        long known = last.map(RulesDocument::version).orElse(0L);
        return known > least && last.equals(Optional.of(content.withVersion(known)))
                ? known
                : Math.max(known, least) + 1;
    }

    @Override
    public Optional<RulesDocument> before(long version) {
        return Optional.empty();
    }

    @Override
    public Optional<RulesDocument.Text> accepted() throws IOException {
        return content(acceptedFile).flatMap(AcceptedText::decode);
    }

    void keepAccepted(RulesDocument.Text text) throws IOException {
        PrivateFiles.write(acceptedFile, AcceptedText.encode(text));
    }

    /** The lock keeps out other commands. A text editor takes none, so its save is seen only up to the last instant. */
    @Override
    public OptionalLong swap(RulesDocument expected, String yaml) throws IOException {
        // The system's lock belongs to the whole process.
        synchronized (FileStorage.class) {
            try (FileChannel lock =
                    PrivateFiles.open(PrivateFiles.directory(state).resolve("lock"))) {
                lock.lock();
                if (Files.exists(file) && !Files.isWritable(file)) {
                    throw new AccessDeniedException(file.toString());
                }
                if (!RulesDocument.read(file).equals(expected.withVersion(0))) {
                    return OptionalLong.empty();
                }
                long version = number(new RulesDocument.Text(0, yaml), read().version());
                Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
                PrivateFiles.rewrite(target, yaml.getBytes(StandardCharsets.UTF_8));
                return OptionalLong.of(version);
            }
        }
    }

    void report(ProxyReport report) throws IOException {
        PrivateFiles.write(directory(ProxyReport.FOLDER).resolve(report.proxy()), report.encode());
    }

    /** Renews a proxy's report, and returns false if it is gone. */
    boolean renew(String proxy) throws IOException {
        try {
            Files.setLastModifiedTime(state.resolve(ProxyReport.FOLDER).resolve(proxy), FileTime.from(Instant.now()));
            return true;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** Deletes the reports that crashed proxies have left. */
    void sweep() throws IOException {
        for (Path report : files(ProxyReport.FOLDER)) {
            if (!isFresh(report)) {
                Files.deleteIfExists(report);
            }
        }
    }

    @Override
    public List<ProxyReport> proxies() throws IOException {
        List<byte[]> reports = new ArrayList<>();
        for (Path report : files(ProxyReport.FOLDER)) {
            if (isFresh(report)) {
                content(report).ifPresent(reports::add);
            }
        }
        return ProxyReport.decodeAll(reports);
    }

    private static boolean isFresh(Path report) throws IOException {
        try {
            return Files.getLastModifiedTime(report)
                    .toInstant()
                    .isAfter(Instant.now().minus(ProxyReport.LIFE));
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    @Override
    public Optional<byte[]> get(String folder, String name) throws IOException {
        return content(state.resolve(folder).resolve(name));
    }

    @Override
    public Map<String, byte[]> list(String folder) throws IOException {
        Map<String, byte[]> records = new TreeMap<>();
        for (Path record : files(folder)) {
            content(record).ifPresent(value -> records.put(record.getFileName().toString(), value));
        }
        return records;
    }

    @Override
    public void create(String folder, String name, byte[] value) throws IOException {
        Path target = directory(folder).resolve(name);
        if (!Files.exists(target)) {
            PrivateFiles.write(target, value);
        }
    }

    @Override
    public void delete(String folder, String name) throws IOException {
        Files.deleteIfExists(state.resolve(folder).resolve(name));
    }

    private Path directory(String folder) throws IOException {
        Path directory = PrivateFiles.directory(state);
        for (Path name : Path.of(folder)) {
            directory = PrivateFiles.directory(directory.resolve(name));
        }
        return directory;
    }

    /** Leaves out drafts, whose names start with a dot. */
    private List<Path> files(String folder) throws IOException {
        try (Stream<Path> files = Files.list(state.resolve(folder))) {
            return files.filter(path -> !path.getFileName().toString().startsWith("."))
                    .sorted()
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    private static Optional<byte[]> content(Path path) throws IOException {
        try {
            return Optional.of(Files.readAllBytes(path));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public RulesException explain(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return new RulesException("the directory of " + file + " does not exist", failure);
        }
        return new RulesException(
                failure instanceof AccessDeniedException
                        ? "this user may not use " + failure.getMessage() + "; run the command as the proxy's user"
                        : "cannot write " + file + " or use the files beside it: " + failure.getMessage(),
                failure);
    }

    @Override
    public void close() {
        // No file is held open.
    }
}
