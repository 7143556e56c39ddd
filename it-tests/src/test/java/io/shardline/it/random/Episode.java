package io.shardline.it.random;

import io.shardline.it.differential.Protocol;
import java.util.List;
import java.util.stream.Collectors;

/** A few statements that start from the world's own rows and settings. */
record Episode(List<Step> steps, Protocol protocol) {
    sealed interface Step {
        String sql();
    }

    record Read(String sql, boolean ordered) implements Step {}

    record Write(String sql, List<Table> tables) implements Step {}

    /** Settings and transaction control, which go as text and do not count as statements. */
    record Control(String sql) implements Step {}

    /** Compares a table's rows, and looks up the new ones where the proxy expects them. */
    record Audit(Table table) implements Step {
        @Override
        public String sql() {
            return "SELECT * FROM " + table.name();
        }
    }

    static Episode random(Dice dice, World world) {
        return dice.nested(() -> new Episode(
                new Plot(dice, world).steps(),
                dice.pick(
                        List.of(Protocol.TEXT, Protocol.TEXT, Protocol.TEXT, Protocol.PREPARED, Protocol.PARAMETERS))));
    }

    List<Table> written() {
        return written(steps);
    }

    static List<Table> written(List<Step> steps) {
        return steps.stream()
                .filter(Write.class::isInstance)
                .flatMap(step -> ((Write) step).tables().stream())
                .distinct()
                .toList();
    }

    long statements() {
        return steps.stream()
                .filter(step -> step instanceof Read || step instanceof Write)
                .count();
    }

    String script() {
        return steps.stream().map(step -> step.sql() + ";\n").collect(Collectors.joining());
    }

    /** What shrinking makes smaller. */
    int size() {
        return script().length() + (protocol == Protocol.TEXT ? 0 : 1);
    }
}
