package io.shardline.config;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Earlier versions of the rules, kept as records of their own so that compaction in etcd does not take them. Whoever
 * sees a version first stores its text. What becomes of it is a set of notes that are each written once, so proxies and
 * commands need no lock.
 */
final class History {
    static final int ACCEPTED_KEPT = 50;

    /** Counted apart, so that a run of faulty edits cannot push out the versions that one would go back to. */
    static final int OTHERS_KEPT = 20;

    private static final String TEXTS = "history_v1/texts";
    private static final String NOTES = "history_v1/notes";
    private static final Pattern NOTE = Pattern.compile("(\\d{1,18})\\.(seen|written|accepted|rejected)");

    private enum Event {
        SEEN,
        WRITTEN,
        ACCEPTED,
        REJECTED;

        String of(long version) {
            return version + "." + name().toLowerCase(Locale.ROOT);
        }
    }

    private final Storage storage;

    History(Storage storage) {
        this.storage = storage;
    }

    /** Newest first, with the edits that nobody has put on record yet. Writes nothing. */
    List<Revision> list() throws IOException {
        NavigableMap<Long, Map<Event, byte[]>> notes = notes();
        NavigableMap<Long, Revision> revisions = new TreeMap<>();
        for (RulesDocument.Text text : unrecorded(storage.read(), notes)) {
            revisions.put(text.version(), new Revision(text, null, null, false, null));
        }
        for (Map.Entry<Long, Map<Event, byte[]>> entry : notes.entrySet()) {
            text(entry.getKey()).ifPresent(text -> revisions.put(text.version(), revision(text, entry.getValue())));
        }
        return List.copyOf(revisions.descendingMap().values());
    }

    private static Revision revision(RulesDocument.Text text, Map<Event, byte[]> notes) {
        Instant time = notes.values().stream()
                .map(note -> Instant.ofEpochSecond(Records.number(Records.decode(note), "time")))
                .min(Comparator.naturalOrder())
                .orElse(null);
        return new Revision(
                text,
                time,
                detail(notes, Event.WRITTEN),
                notes.containsKey(Event.ACCEPTED),
                detail(notes, Event.REJECTED));
    }

    private static @Nullable String detail(Map<Event, byte[]> notes, Event event) {
        byte[] note = notes.get(event);
        return note == null ? null : Records.decode(note).get("detail");
    }

    /** The highest version on record, which need not have had a text. */
    Optional<RulesDocument> latest() throws IOException {
        Map.Entry<Long, Map<Event, byte[]>> last = notes().lastEntry();
        if (last == null) {
            return Optional.empty();
        }
        return text(last.getKey())
                .map(RulesDocument.class::cast)
                .or(() -> Optional.of(new RulesDocument.Unreadable(
                        last.getKey(), String.valueOf(detail(last.getValue(), Event.REJECTED)))));
    }

    /** Puts a document on record, with the edits before it that were missed. */
    void keep(RulesDocument document) throws IOException {
        for (RulesDocument.Text text : unrecorded(document, notes())) {
            add(text, Event.SEEN, "");
        }
    }

    void written(RulesDocument.Text text, String author) throws IOException {
        add(text, Event.WRITTEN, author);
        prune();
    }

    /** Records a proxy's verdicts, and the newest document that it knows. */
    void note(Verdicts verdicts, RulesDocument newest) throws IOException {
        keep(newest);
        RulesDocument.Text running = verdicts.running();
        ProxyReport.Rejection rejection = verdicts.rejection();
        if (running != null) {
            add(running, Event.ACCEPTED, "");
        }
        if (rejection != null && rejection.version() != 0) {
            note(rejection.version(), Event.REJECTED, rejection.reason());
        }
        prune();
    }

    /** Oldest first, so that a write which is cut short leaves no gap behind a version on record. */
    private List<RulesDocument.Text> unrecorded(RulesDocument newest, NavigableMap<Long, Map<Event, byte[]>> notes)
            throws IOException {
        List<RulesDocument.Text> missed = new ArrayList<>();
        long last = notes.isEmpty() ? 0 : notes.lastKey();
        RulesDocument next = newest;
        for (int step = 0; step < OTHERS_KEPT && next != null && !notes.containsKey(next.version()); step++) {
            if (next instanceof RulesDocument.Text text && (step == 0 || text.version() > last)) {
                missed.add(0, text);
            }
            next = storage.before(next.version()).orElse(null);
        }
        return missed;
    }

    private void add(RulesDocument.Text text, Event event, String detail) throws IOException {
        storage.create(TEXTS, Long.toString(text.version()), text.yaml().getBytes(StandardCharsets.UTF_8));
        note(text.version(), event, detail);
    }

    private void note(long version, Event event, String detail) throws IOException {
        String now = Long.toString(Instant.now().getEpochSecond());
        storage.create(NOTES, event.of(version), Records.encode(Map.of("time", now, "detail", detail)));
    }

    private void prune() throws IOException {
        int accepted = 0;
        int others = 0;
        for (Map.Entry<Long, Map<Event, byte[]>> entry : notes().descendingMap().entrySet()) {
            Map<Event, byte[]> notes = entry.getValue();
            if (notes.containsKey(Event.ACCEPTED) ? ++accepted > ACCEPTED_KEPT : ++others > OTHERS_KEPT) {
                storage.delete(TEXTS, entry.getKey().toString());
                for (Event event : notes.keySet()) {
                    storage.delete(NOTES, event.of(entry.getKey()));
                }
            }
        }
    }

    private Optional<RulesDocument.Text> text(long version) throws IOException {
        return storage.get(TEXTS, Long.toString(version))
                .map(bytes -> new RulesDocument.Text(version, new String(bytes, StandardCharsets.UTF_8)));
    }

    private NavigableMap<Long, Map<Event, byte[]>> notes() throws IOException {
        NavigableMap<Long, Map<Event, byte[]>> notes = new TreeMap<>();
        storage.list(NOTES).forEach((name, record) -> {
            Matcher parts = NOTE.matcher(name);
            if (parts.matches()) {
                notes.computeIfAbsent(Long.parseLong(parts.group(1)), version -> new EnumMap<>(Event.class))
                        .put(Event.valueOf(parts.group(2).toUpperCase(Locale.ROOT)), record);
            }
        });
        return notes;
    }
}
