package io.shardline.it.random;

import com.google.common.collect.Lists;
import io.shardline.it.differential.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Cuts a failing episode, and the rows that it reads, down to what keeps it failing in the same way. */
final class Shrinker {
    private static final int MOST_PLAYS = 250;

    private final Arena arena;
    private final World world;
    private final String kind;
    private Roll roll;
    private Episode episode;
    private Difference difference;
    private int plays;

    Shrinker(Arena arena, World world, Roll roll, Difference difference) {
        this.arena = arena;
        this.world = world;
        this.roll = roll;
        this.difference = difference;
        kind = difference.kind();
        episode = Episode.random(new Dice(roll), world);
    }

    /** Rules and SQL that show the difference on empty servers. */
    String reproduction() throws IOException {
        shrinkStatements();
        String script = episode.script();
        for (World.View view : Lists.reverse(world.views())) {
            script = mentions(script, view.relation().name()) ? view.create() + ";\n" + script : script;
        }
        List<Table> tables = new ArrayList<>();
        for (Table table : world.tables()) {
            if (mentions(script, table.name())) {
                tables.add(shrinkRows(table));
            }
        }
        StringBuilder text = new StringBuilder(world.placement(tables) + Session.DEFAULTS + ";\n");
        for (Table table : tables) {
            text.append(table.create()).append(";\n");
            table.fill().forEach(insert -> text.append(insert).append(";\n"));
        }
        for (Table table : world.tables()) {
            if (mentions(script, table.name())) {
                arena.load(table);
            }
        }
        Request request = difference.exchange().request();
        boolean plain = episode.statements() == 1
                && request.equals(new Request.Text(episode.steps().get(0).sql()));
        return text + script + (plain ? "" : "-- at " + request + "\n") + "-- " + difference.verdict() + "\n";
    }

    private static boolean mentions(String script, String table) {
        return Pattern.compile("(FROM|JOIN|INTO|UPDATE|IGNORE|USING|,) \\(*" + table + "\\b")
                .matcher(script)
                .find();
    }

    private void shrinkStatements() throws IOException {
        Set<Episode> tried = new HashSet<>();
        for (boolean shrunk = true; shrunk; ) {
            shrunk = false;
            List<Roll> candidates = roll.simplifications();
            for (int i = 0; i < candidates.size() && plays < MOST_PLAYS; i++) {
                Dice dice = new Dice(candidates.get(i));
                Episode simpler = Episode.random(dice, world);
                if (simpler.size() < episode.size() && tried.add(simpler) && stillFails(simpler)) {
                    episode = simpler;
                    roll = dice.lastRoll();
                    candidates = roll.simplifications();
                    shrunk = true;
                    i--;
                }
            }
        }
    }

    private Table shrinkRows(Table whole) throws IOException {
        Table table = whole;
        int least = Math.max(1, whole.rows().size() / 24);
        for (int chunk = whole.rows().size(); chunk >= least; chunk /= 2) {
            for (int from = 0; from < table.rows().size(); ) {
                List<String> fewer = new ArrayList<>(table.rows());
                fewer.subList(from, Math.min(from + chunk, fewer.size())).clear();
                arena.load(table.withRows(fewer));
                if (stillFails(episode)) {
                    table = table.withRows(fewer);
                } else {
                    from += chunk;
                }
            }
        }
        arena.load(table);
        return table;
    }

    private boolean stillFails(Episode candidate) throws IOException {
        plays++;
        Optional<Difference> same = arena.play(candidate)
                .filter(outcome -> outcome.disagreement().isEmpty())
                .flatMap(Arena.Outcome::difference)
                .filter(found -> found.kind().equals(kind));
        same.ifPresent(found -> difference = found);
        return same.isPresent();
    }
}
