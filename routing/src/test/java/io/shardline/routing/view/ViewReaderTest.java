package io.shardline.routing.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.TestTopology;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewReaderTest {
    private static final TableSchema KEYED =
            new TableSchema(List.of(TestTopology.column("k", "int", "0", false)), List.of(), false);

    private final Topology topology = new TestTopology("""
            layouts:
              l: {function: hash, shards: [s0, s1], tables-per-shard: 2}
            tables:
              t: {layout: l, key: k}
            """, Map.of("t", KEYED, "plain", KEYED)).topology();

    /** Each is a view's name and what follows it in SHOW CREATE VIEW, with double quotes for backticks. */
    private Map<String, View> read(List<String> definitions) {
        Map<View.Table, ViewSource> sources = new HashMap<>();
        for (String definition : definitions) {
            sources.put(
                    new View.Table("shop", definition.substring(0, definition.indexOf(' '))),
                    new ViewSource(
                            "CREATE ALGORITHM=UNDEFINED DEFINER=`a`@`%` SQL SECURITY DEFINER VIEW `p0`."
                                    + definition.replace('"', '`'),
                            "utf8mb4",
                            "utf8mb4_bin"));
        }
        return Objects.requireNonNull(ViewReader.readAll(topology, sources).get("shop"));
    }

    private View view(String... definitions) {
        return Objects.requireNonNull(read(List.of(definitions)).get("v"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v AS select "p0"."plain"."k" AS "k" from "p0"."plain" | false | select shop.plain.k AS k from shop.plain
            v AS select "t"."k" AS "k" from "p0"."t_0" "t"        | true  | select t.k AS k from shop.t
            v AS select "p0"."t_0"."k" AS "k" from "p0"."t_0"     | true  | select shop.t.k AS k from shop.t
            v AS select 1 AS "k" from "aside"."t"                 | false | select 1 AS k from aside.t
            v AS select database() AS "d"                         | true  | select database() AS d
            v AS select "f"(1) AS "k" WITH LOCAL CHECK OPTION     | true  | select shop.f(1) AS k
            v ("a","b") AS select "t"."k" AS "k",count(0) AS "n" from "p0"."t_0" "t" group by "t"."k" having ("n" > 1) order by "k" | true | select t.k AS a,count(0) AS b from shop.t group by t.k having (b > 1) order by a
            v ("a") AS with "c" ("k") as (select 1 AS "1") select "c"."k" AS "k" from "c" union select 2 AS "k" order by "k" | false | with c (k) as (select 1 AS 1) select c.k AS a from c union select 2 AS k order by a
            """)
    void givesTheQueryOnLogicalTables(String definition, boolean expanded, String query) {
        View view = view(definition);
        assertThat(view.query().replace("`", "")).isEqualTo(query);
        assertThat(view.expanded()).isEqualTo(expanded);
        assertThat(view.problem()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v AS select 1 AS "k" from "p1"."t_1"                      | one shard
            v AS select 1 AS "k" from ("p0"."t_0" join "aside"."t")   | outside the rules
            v AS select 1 AS "k" from "p0"."v"                        | reads itself
            """)
    void withholdsAViewThatNoQueryCanStandFor(String definition, String problem) {
        assertThat(view(definition).problem()).contains(problem);
    }

    @Test
    void aViewOfAnExpandedViewIsExpanded() {
        View view = view("v AS select 1 AS k from p0.w", "w AS select 1 AS k from p0.t_0");
        assertThat(view.expanded()).isTrue();
        assertThat(view.tables()).containsExactly(new View.Table("shop", "t"));
    }

    @Test
    void viewsThatDoubleAtEachLevelAreWithheldOnceTooLong() {
        List<String> definitions = new ArrayList<>(List.of("v0 AS select 1 AS k from p0.t_0"));
        for (int level = 1; level <= 50; level++) {
            definitions.add("v%d AS select 1 AS k from p0.v%d a join p0.v%<d b".formatted(level, level - 1));
        }
        Map<String, View> views = read(definitions);
        assertThat(Objects.requireNonNull(views.get("v5")).problem()).isNull();
        assertThat(Objects.requireNonNull(views.get("v50")).problem()).contains("longer than");
    }
}
