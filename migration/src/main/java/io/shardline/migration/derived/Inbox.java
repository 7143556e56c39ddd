package io.shardline.migration.derived;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The requests for one table, and their answers on the way back. For any thread. */
final class Inbox {
    private final NavigableMap<Long, Request> open = new TreeMap<>();
    private final Map<Long, Answer> answers = new HashMap<>();

    /** @param stored all that have no answer on the server */
    synchronized void show(Map<Long, Request> stored) {
        open.clear();
        open.putAll(stored);
        open.keySet().removeAll(answers.keySet());
    }

    /** The oldest, by its id. */
    synchronized Map.@Nullable Entry<Long, Request> next() {
        return open.firstEntry();
    }

    synchronized void answer(long id, Answer answer) {
        open.remove(id);
        answers.put(id, answer);
    }

    synchronized void failAll(String reason) {
        List.copyOf(open.keySet()).forEach(id -> answer(id, Answer.failed(reason)));
    }

    synchronized Map<Long, Answer> takeAnswers() {
        Map<Long, Answer> taken = Map.copyOf(answers);
        answers.clear();
        return taken;
    }
}
