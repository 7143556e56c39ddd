package io.shardline.config;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes files that may hold passwords. Each appears whole or not at all, and only its owner can read it, unless it
 * takes after a <i>model</i>: then what root writes for a proxy that runs as another user stays open to that user.
 */
final class PrivateFiles {
    private static final Set<PosixFilePermission> GROUP = PosixFilePermissions.fromString("---rwx---");
    private static final Set<PosixFilePermission> OTHERS = PosixFilePermissions.fromString("------rwx");

    private PrivateFiles() {}

    static void write(Path target, byte[] content, @Nullable Path model) throws IOException {
        Path draft = Files.createTempFile(Objects.requireNonNull(target.getParent()), ".shardline", ".tmp");
        try {
            Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            if (model != null && Files.exists(model)) {
                takeAfter(draft, model, Set.of());
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Creates it and its missing parents, each for the owner and the group of the directory that holds it. */
    static Path directory(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            Path parent = directory(Objects.requireNonNull(path.getParent()));
            try {
                Files.createDirectory(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
                takeAfter(path, parent, OTHERS);
            } catch (FileAlreadyExistsException e) {
                // Another proxy was first.
            }
        }
        return path;
    }

    private static void takeAfter(Path path, Path model, Set<PosixFilePermission> withheld) throws IOException {
        PosixFileAttributes wanted = Files.readAttributes(model, PosixFileAttributes.class);
        PosixFileAttributeView view = Files.getFileAttributeView(path, PosixFileAttributeView.class);
        Set<PosixFilePermission> permissions = new HashSet<>(wanted.permissions());
        permissions.removeAll(withheld);
        try {
            view.setGroup(wanted.group());
            view.setOwner(wanted.owner());
        } catch (FileSystemException notPermitted) {
            if (!view.readAttributes().group().equals(wanted.group())) {
                permissions.removeAll(GROUP);
            }
        }
        view.setPermissions(permissions);
    }
}
