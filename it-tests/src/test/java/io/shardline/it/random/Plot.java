package io.shardline.it.random;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Makes up the steps of an episode. */
final class Plot {
    private final Dice dice;
    private final World world;

    Plot(Dice dice, World world) {
        this.dice = dice;
        this.world = world;
    }

    List<Episode.Step> steps() {
        return dice.either("steps", 42, this::work)
                .or(6, () -> under(dice.pick(Session.SETTINGS), work()))
                // On one server a view's literals keep the collation that it was created under; see docs/statements.md.
                .or(1, () -> under(Session.OTHER_COLLATION, new Plot(dice, world.withoutViews()).work()))
                // Reads only: no literal can write the repeated hour, so moving such a row is refused; see
                // docs/writes.md.
                .or(1, () -> under(Session.SUMMER_TIME, List.of(read(Selects.Place.TOP))))
                .or(1, () -> under("sql_select_limit = 3", List.of(read(Selects.Place.SORTED_TOP))))
                .make();
    }

    private static List<Episode.Step> under(String setting, List<Episode.Step> steps) {
        return join(control("SET " + setting), steps, control(Session.DEFAULTS));
    }

    private List<Episode.Step> work() {
        return dice.either("steps", 12, () -> List.of(read(Selects.Place.TOP)))
                .or(12, () -> dice.twice(() -> read(Selects.Place.TOP)))
                .or(2, () -> audited(statements()))
                .or(2, this::transaction)
                .or(1, this::counted)
                .make();
    }

    private List<Episode.Step> counted() {
        Query query = new Selects(new Draft(dice, world)).select(Selects.Place.SORTED_TOP);
        Episode.Step counting =
                new Episode.Read(query.sql().replaceFirst("SELECT", "SELECT SQL_CALC_FOUND_ROWS"), true);
        // MariaDB counts the one group that HAVING has dropped if its plan sees that WHERE is never true.
        boolean dropsTotal = query.sql().contains("HAVING") && !query.sql().matches(".* ORDER BY [^()]*");
        return dropsTotal ? List.of(counting) : List.of(counting, new Episode.Read("SELECT FOUND_ROWS()", true));
    }

    private List<Episode.Step> transaction() {
        List<Episode.Step> body = dice.either("", 5, this::statements)
                .or(
                        1,
                        () -> join(
                                statements(),
                                control("SAVEPOINT s"),
                                join(statements(), control("ROLLBACK TO s"), List.of())))
                .make();
        return audited(
                dice.oneIn(4)
                        ? join(control("BEGIN"), body, control("COMMIT"))
                        : join(control("BEGIN"), audited(body), control("ROLLBACK")));
    }

    /** Mostly writes to one table, so that each meets what the last one left. */
    private List<Episode.Step> statements() {
        Table table = dice.pick(world.smallTables());
        return dice.some(
                1,
                4,
                () -> dice.either("", 6, () -> write(table))
                        .or(1, () -> write(dice.pick(world.smallTables())))
                        .or(2, () -> read(Selects.Place.TOP))
                        .make());
    }

    private Episode.Step read(Selects.Place place) {
        Query query = new Queries(new Draft(dice, world)).statement(place);
        return new Episode.Read(query.sql(), query.ordered());
    }

    private Episode.Step write(Table table) {
        Draft draft = new Draft(dice, world);
        Function<String, Episode.Step> only = sql -> new Episode.Write(sql, List.of(table));
        return dice.either("", 8, () -> only.apply(new Inserts(draft, table).insert()))
                .or(8, () -> only.apply(new Changes(draft, table).update()))
                .or(4, () -> only.apply(new Changes(draft, table).delete()))
                .or(1, () -> {
                    Table other = dice.pick(world.smallTables().stream()
                            .filter(each -> !each.equals(table))
                            .toList());
                    return new Episode.Write(
                            new Changes(draft, table).together(new Changes(draft, other)), List.of(table, other));
                })
                .make();
    }

    private static List<Episode.Step> audited(List<Episode.Step> steps) {
        return Stream.concat(steps.stream(), Episode.written(steps).stream().map(Episode.Audit::new))
                .toList();
    }

    private static List<Episode.Step> control(String sql) {
        return List.of(new Episode.Control(sql));
    }

    private static List<Episode.Step> join(
            List<Episode.Step> first, List<Episode.Step> middle, List<Episode.Step> last) {
        return Stream.of(first, middle, last).flatMap(List::stream).toList();
    }
}
