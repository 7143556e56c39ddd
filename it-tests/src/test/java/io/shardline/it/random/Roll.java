package io.shardline.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One recorded decision, and those that were made because of it. Any edit of such a tree replays as a valid statement,
 * which is how a failing one shrinks without losing what makes its answer determined.
 *
 * @param kind rolls of one non-empty kind can stand in for each other
 * @param outcome what was picked, which a replay picks again if it is still on offer
 */
record Roll(String kind, int index, @Nullable Object outcome, List<Roll> parts) {
    static final String ELEMENT = "element";
    private static final Roll SIMPLEST = new Roll("", 0, null, List.of());

    /** The trees that differ from this one by one simplification, the most sweeping first. */
    List<Roll> simplifications() {
        List<Roll> simpler = new ArrayList<>();
        if (index > 0 || !parts.isEmpty()) {
            simpler.add(SIMPLEST);
        }
        if (index > 0 && !parts.isEmpty()) {
            simpler.add(new Roll(kind, 0, null, parts));
        }
        if (!kind.isEmpty() && !kind.equals(ELEMENT)) {
            descendants().filter(roll -> roll.kind.equals(kind)).forEach(simpler::add);
        }
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).kind.equals(ELEMENT)) {
                simpler.add(replacing(i, List.of()));
            }
            for (Roll part : parts.get(i).simplifications()) {
                simpler.add(replacing(i, List.of(part)));
            }
        }
        return simpler;
    }

    private Stream<Roll> descendants() {
        return parts.stream().flatMap(part -> Stream.concat(Stream.of(part), part.descendants()));
    }

    private Roll replacing(int position, List<Roll> replacement) {
        List<Roll> edited = new ArrayList<>(parts);
        edited.remove(position);
        edited.addAll(position, replacement);
        return new Roll(kind, index, outcome, edited);
    }
}
