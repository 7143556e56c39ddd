package io.shardline.it.soak;

import io.shardline.local.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a JVM holds at one moment, on Linux. */
record Footprint(double liveHeapMb, double residentMb, double descriptors, double threads) {
    private static final double KB = 1024;

    static Footprint of(long pid) throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        // Counting the objects collects the garbage first.
        String histogram = Programs.run(List.of(jcmd, Long.toString(pid), "GC.class_histogram"));
        Path process = Path.of("/proc", Long.toString(pid));
        String status = Files.readString(process.resolve("status"));
        try (Stream<Path> open = Files.list(process.resolve("fd"))) {
            return new Footprint(
                    number("Total\\s+\\d+", histogram) / KB / KB,
                    number("VmRSS:", status) / KB,
                    (double) open.count(),
                    number("Threads:", status));
        }
    }

    private static double number(String after, String text) {
        Matcher found = Pattern.compile("(?m)^" + after + "\\s+(\\d+)").matcher(text);
        if (!found.find()) {
            throw new IllegalStateException("no '" + after + "' in: " + text);
        }
        return Double.parseDouble(found.group(1));
    }
}
