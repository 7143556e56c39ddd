package io.shardline.it.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The cases that the proxy is known to refuse, with the error code, by protocol. */
final class PinnedRefusals {
    private static final String HEADER = """
            # Cases that the proxy refuses although one server answers them: case, protocols, error code, message.
            # A refusal that is not here fails the suite, and so does a line that no longer holds. `./dev pin` rewrites it.
            """;

    private final Map<String, Map<Protocol, Verdict.Refused>> byCase = new TreeMap<>();

    static PinnedRefusals read(Path file) throws IOException {
        PinnedRefusals pinned = new PinnedRefusals();
        for (String line : Files.readAllLines(file)) {
            if (!line.startsWith("#")) {
                String[] fields = line.split(" +", 4);
                for (Protocol protocol : Protocol.values()) {
                    if (fields[1].contains(protocol.toString())) {
                        pinned.add(fields[0], protocol, new Verdict.Refused(Integer.parseInt(fields[2]), fields[3]));
                    }
                }
            }
        }
        return pinned;
    }

    void add(String id, Protocol protocol, Verdict.Refused refusal) {
        byCase.computeIfAbsent(id, unused -> new TreeMap<>()).put(protocol, refusal);
    }

    Optional<Integer> code(String id, Protocol protocol) {
        return Optional.ofNullable(byCase.getOrDefault(id, Map.of()).get(protocol))
                .map(Verdict.Refused::code);
    }

    void write(Path file) throws IOException {
        StringBuilder text = new StringBuilder(HEADER);
        byCase.forEach((id, refusals) -> {
            Map<Integer, List<Protocol>> byCode = new TreeMap<>();
            refusals.forEach((protocol, refusal) -> byCode.computeIfAbsent(refusal.code(), unused -> new ArrayList<>())
                    .add(protocol));
            byCode.forEach((code, protocols) -> text.append("%s  %s  %d  %s\n"
                    .formatted(
                            id,
                            protocols.stream().map(Protocol::toString).collect(Collectors.joining(",")),
                            code,
                            refusals.get(protocols.get(0)).message().replaceAll("\\s+", " "))));
        });
        Files.writeString(file, text);
    }
}
