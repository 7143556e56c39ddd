package io.shardline.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A temporary directory that only its owner can read, deleted on close or when the JVM dies. */
public final class Scratch implements AutoCloseable {
    private final Path root;
    private final Sentinel sentinel;

    public Scratch() {
        try {
            root = Files.createTempDirectory("shardline-");
            sentinel = Sentinel.deleting(root.toString());
        } catch (IOException e) {
            throw new LocalClusterException("cannot create a temporary directory", e);
        }
    }

    public Path resolve(String name) {
        return root.resolve(name);
    }

    /** Replaces the file in one step, so that a process watching it never reads half. */
    public Path write(String name, String content) {
        try {
            Path draft = Files.writeString(resolve("." + name + ".draft"), content);
            return Files.move(draft, resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new LocalClusterException("cannot write " + resolve(name), e);
        }
    }

    @Override
    public void close() {
        Programs.run(List.of("rm", "-rf", "--", root.toString()));
        sentinel.dismiss();
    }
}
