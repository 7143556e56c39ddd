package io.shardline.it.random;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes decisions at random, or as a {@link Roll} says, and records them. The first option is the simplest. */
final class Dice {
    private @Nullable SplittableRandom random;
    private Iterator<Roll> script;
    private List<Roll> made = new ArrayList<>();
    private int literalShift;

    Dice(SplittableRandom random) {
        this.random = random;
        script = Collections.emptyIterator();
    }

    Dice(Roll recorded) {
        script = List.of(recorded).iterator();
    }

    Roll lastRoll() {
        return made.get(made.size() - 1);
    }

    int between(int least, int most) {
        return least + roll("", most - least + 1, index -> index);
    }

    boolean oneIn(int times) {
        return between(1, times) == times;
    }

    String pick(String... options) {
        return pick(List.of(options));
    }

    <T> T pick(List<T> options) {
        Roll old = nextInScript();
        int same = old == null || old.outcome() == null ? -1 : options.indexOf(old.outcome());
        int index = same >= 0 ? same : index(old, options.size());
        made.add(new Roll("", index, options.get(index), List.of()));
        return options.get(index);
    }

    /** As {@link #pick}, for a decision that leaves the statement's shape alone. */
    String literal(List<String> options) {
        int index = between(0, options.size() - 1);
        return options.get((index + (literalShift == 0 ? 0 : literalShift++)) % options.size());
    }

    String number(int least, int most) {
        return literal(
                IntStream.rangeClosed(least, most).mapToObj(Integer::toString).toList());
    }

    /** The text one time in so many, and otherwise nothing. */
    String maybe(int times, Supplier<String> text) {
        return roll("", times, index -> index == times - 1 ? text.get() : "");
    }

    <T> List<T> some(int least, int most, Supplier<T> element) {
        return nested(() -> {
            List<T> elements = new ArrayList<>();
            for (int i = 0; i < most; i++) {
                boolean required = i < least;
                roll(Roll.ELEMENT, 2, index -> (required || index == 1) && elements.add(element.get()));
            }
            return elements;
        });
    }

    <T> List<T> shuffled(List<T> items) {
        return nested(() -> {
            List<T> left = new ArrayList<>(items);
            List<T> order = new ArrayList<>();
            while (!left.isEmpty()) {
                order.add(left.remove(between(0, left.size() - 1)));
            }
            return order;
        });
    }

    /** Keeps later decisions in step, however many the maker takes. */
    <T> T nested(Supplier<T> maker) {
        return roll("", 1, index -> maker.get());
    }

    /** Makes a thing, and the same again with other literals, as a cached plan would meet it. */
    <T> List<T> twice(Supplier<T> maker) {
        T first = nested(maker);
        Iterator<Roll> outerScript = script;
        SplittableRandom outerRandom = random;
        script = List.of(lastRoll()).iterator();
        random = null;
        literalShift = 1;
        T second = nested(maker);
        made.remove(made.size() - 1);
        literalShift = 0;
        random = outerRandom;
        script = outerScript;
        return List.of(first, second);
    }

    /** Starts a weighted choice with its simplest option, which is always on offer. */
    <T> Choice<T> either(String kind, int weight, Supplier<T> simplest) {
        return new Choice<T>(kind).or(weight, simplest);
    }

    final class Choice<T> {
        private final String kind;
        private final List<Supplier<T>> tickets = new ArrayList<>();
        private final List<Integer> offered = new ArrayList<>();

        private Choice(String kind) {
            this.kind = kind;
        }

        Choice<T> or(int weight, Supplier<T> option) {
            return orIf(true, weight, option);
        }

        Choice<T> orIf(boolean possible, int weight, Supplier<T> option) {
            if (possible) {
                offered.addAll(Collections.nCopies(weight, tickets.size()));
            }
            tickets.add(option);
            return this;
        }

        T make() {
            Roll old = nextInScript();
            int replayed = old != null && offered.contains(old.index()) ? old.index() : 0;
            int index = random == null ? replayed : offered.get(random.nextInt(offered.size()));
            return record(kind, index, old, tickets.get(index));
        }
    }

    private <T> T roll(String kind, int bound, IntFunction<T> consequence) {
        Roll old = nextInScript();
        int index = index(old, bound);
        return record(kind, index, old, () -> consequence.apply(index));
    }

    private <T> T record(String kind, int index, @Nullable Roll old, Supplier<T> consequence) {
        Iterator<Roll> outerScript = script;
        List<Roll> outerMade = made;
        script = old == null ? Collections.emptyIterator() : old.parts().iterator();
        made = new ArrayList<>();
        T result = consequence.get();
        outerMade.add(new Roll(kind, index, null, made));
        made = outerMade;
        script = outerScript;
        return result;
    }

    private @Nullable Roll nextInScript() {
        return script.hasNext() ? script.next() : null;
    }

    private int index(@Nullable Roll old, int bound) {
        if (random != null) {
            return random.nextInt(bound);
        }
        return old == null ? 0 : Math.min(old.index(), bound - 1);
    }
}
