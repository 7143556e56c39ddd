package io.shardline.config;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/**
 * Writes files that may hold passwords. Each appears whole or not at all, and only its owner can read it. What root
 * writes goes to the owner of the directory, so that a proxy which runs as that user can go on using it.
 */
final class PrivateFiles {
    private PrivateFiles() {}

    static void write(Path target, byte[] content) throws IOException {
        write(target, content, false);
    }

    /** A file that exists keeps its owner, group and permissions. Fails if it would lose a group that matters. */
    static void rewrite(Path target, byte[] content) throws IOException {
        write(target, content, Files.exists(target));
    }

    private static void write(Path target, byte[] content, boolean asBefore) throws IOException {
        Path draft = Files.createTempFile(parent(target), ".shardline", ".tmp");
        try {
            if (asBefore) {
                // It takes the place of what may be the only copy.
                Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
                copyAccess(target, draft);
            } else {
                Files.write(draft, content);
            }
            giveAway(draft, asBefore ? target : parent(target));
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void copyAccess(Path from, Path to) throws IOException {
        PosixFileAttributes before = Files.readAttributes(from, PosixFileAttributes.class);
        PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        try {
            view.setGroup(before.group());
        } catch (FileSystemException notAMember) {
            String access = PosixFilePermissions.toString(before.permissions());
            if (!access.substring(3, 6).equals(access.substring(6))) {
                throw new IOException(
                        "this user cannot keep its group " + before.group() + "; run as root", notAMember);
            }
        }
        view.setPermissions(before.permissions());
    }

    /** Opens an empty file to lock, creating it if need be. */
    static FileChannel open(Path lock) throws IOException {
        FileChannel channel =
                FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        giveAway(lock, parent(lock));
        return channel;
    }

    /** Creates the directory, whose parent must exist, unless it exists itself. */
    static Path directory(Path path) throws IOException {
        try {
            Files.createDirectory(
                    path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            giveAway(path, parent(path));
        } catch (FileAlreadyExistsException e) {
            // As wanted.
        }
        return path;
    }

    private static void giveAway(Path path, Path toOwnerOf) throws IOException {
        try {
            Files.getFileAttributeView(path, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                    .setOwner(Files.getOwner(toOwnerOf));
        } catch (FileSystemException notRoot) {
            // It stays with its writer.
        }
    }

    private static Path parent(Path path) {
        return Objects.requireNonNull(path.getParent());
    }
}
