package io.shardline.local;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;

/**
 * A shell that cleans up if this JVM dies first. Shutdown hooks do not run after kill -9, but the kernel closes the
 * JVM's end of the shell's input however the JVM ends.
 */
final class Sentinel {
    private final Process shell;

    private Sentinel(String cleanUp, String argument) throws IOException {
        // Ctrl-C signals the whole process group, and the sentinel has to outlive it.
        String script = "trap '' HUP INT QUIT TERM; read -r _; " + cleanUp;
        shell = new ProcessBuilder("/bin/sh", "-c", script, "shardline-sentinel", argument)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
    }

    static Sentinel killing(long pid) throws IOException {
        return new Sentinel("kill -KILL \"$1\"", Long.toString(pid));
    }

    /** The pause lets the other sentinels end the processes that still write there. */
    static Sentinel deleting(String directory) throws IOException {
        return new Sentinel("sleep 1; rm -rf -- \"$1\"", directory);
    }

    void dismiss() {
        // Through the handle, since Process.destroy would also close the shell's input.
        shell.toHandle().destroyForcibly();
    }
}
