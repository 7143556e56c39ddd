package io.shardline.it.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Statements that run in order on a fresh connection. The file format is in docs/testing.md. */
record Case(String id, List<Step> steps) {
    private static final String HEADER = "-- case:";

    /**
     * @param ordered rows are compared in order, not as a multiset
     * @param fails the reference gives an error
     */
    record Step(String sql, boolean ordered, boolean fails) {}

    static List<Case> readAll(Path directory) throws IOException {
        List<Case> cases = new ArrayList<>();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.sorted().toList()) {
                cases.addAll(parse(Files.readAllLines(file)));
            }
        }
        return cases;
    }

    private static List<Case> parse(List<String> lines) {
        List<Case> cases = new ArrayList<>();
        List<String> pending = new ArrayList<>();
        Set<String> marks = new HashSet<>();
        for (String line : lines) {
            String text = line.stripTrailing();
            if (text.startsWith(HEADER)) {
                requireNothingPending(pending);
                cases.add(new Case(text.substring(HEADER.length()).strip(), new ArrayList<>()));
            } else if (pending.isEmpty() && (text.isEmpty() || text.startsWith("--"))) {
                marks.add(text);
            } else if (text.endsWith(";")) {
                pending.add(text.substring(0, text.length() - 1));
                Step step =
                        new Step(String.join("\n", pending), marks.contains("-- ordered"), marks.contains("-- error"));
                cases.get(cases.size() - 1).steps().add(step);
                pending.clear();
                marks.clear();
            } else {
                pending.add(line);
            }
        }
        requireNothingPending(pending);
        return cases;
    }

    private static void requireNothingPending(List<String> pending) {
        if (!pending.isEmpty()) {
            throw new IllegalArgumentException("no ';' ends this statement: " + pending.get(0));
        }
    }
}
