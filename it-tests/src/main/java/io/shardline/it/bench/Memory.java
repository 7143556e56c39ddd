package io.shardline.it.bench;

import io.shardline.local.LocalClusterException;
import io.shardline.local.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a process of Shardline's holds. */
final class Memory {
    private static final Pattern TOTAL = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");
    private static final Pattern PEAK = Pattern.compile("VmHWM:\\s+(\\d+)");

    private Memory() {}

    /** The objects that survive a full collection. */
    static double liveKilobytes(Endpoint endpoint) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Matcher total = TOTAL.matcher(Programs.run(List.of(jcmd, pid(endpoint), "GC.class_histogram")));
        if (!total.find()) {
            throw new LocalClusterException("jcmd printed no histogram");
        }
        return Long.parseLong(total.group(1)) / 1024.0;
    }

    static double residentMegabytes(Endpoint endpoint) {
        return Long.parseLong(Programs.run(List.of("ps", "-o", "rss=", "-p", pid(endpoint)))
                        .strip())
                / 1024.0;
    }

    /** The most that has been resident so far; 0 for a process that has ended. */
    static double peakMegabytes(long pid) {
        try {
            Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc", Long.toString(pid), "status")));
            return peak.find() ? Long.parseLong(peak.group(1)) / 1024.0 : 0;
        } catch (IOException ended) {
            return 0;
        }
    }

    private static String pid(Endpoint endpoint) {
        return Long.toString(Objects.requireNonNull(endpoint.proxy()).pid());
    }
}
