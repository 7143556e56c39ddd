package io.shardline.it.differential;

import static com.mysql.cj.MysqlType.FIELD_TYPE_DOUBLE;
import static com.mysql.cj.MysqlType.FIELD_TYPE_LONG;
import static com.mysql.cj.MysqlType.FIELD_TYPE_NEWDECIMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Reply;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ComparisonTest {
    private static final Reply DUPLICATE = new Reply.Failure(1062, "23000", "Duplicate entry");

    private static Reply column(String label, int type, String... values) {
        return new Reply.Rows(
                List.of(new Reply.Column("", "", "", label, "", 63, 0, type, 0, 0)),
                Stream.of(values).map(Collections::singletonList).toList(),
                0,
                0);
    }

    private static Reply integers(String... values) {
        return column("n", FIELD_TYPE_LONG, values);
    }

    @Test
    void orderCountsOnlyWhereTheCaseSaysSo() {
        assertThat(Comparison.judge(integers("2", null, "1"), integers("1", "2", null), false))
                .isEqualTo(Verdict.SAME);
        assertThat(Comparison.judge(integers("2", "1"), integers("1", "2"), true))
                .isInstanceOf(Verdict.Wrong.class);
    }

    @Test
    void anyOtherSuccessIsWrong() {
        Reply wanted = integers("1", "1", "2");

        assertThat(List.of(
                        integers("1", "2", "2"),
                        integers("1", "2"),
                        integers("1", "1", null),
                        column("N", FIELD_TYPE_LONG, "1", "1", "2"),
                        column("n", FIELD_TYPE_NEWDECIMAL, "1", "1", "2"),
                        new Reply.Ok(3, 0, 0, 0, "")))
                .allMatch(got -> Comparison.judge(got, wanted, false) instanceof Verdict.Wrong);
        assertThat(Comparison.judge(new Reply.Ok(2, 0, 0, 0, ""), new Reply.Ok(1, 0, 0, 0, ""), false))
                .isInstanceOf(Verdict.Wrong.class);
        assertThat(Comparison.judge(wanted, DUPLICATE, false)).isInstanceOf(Verdict.Wrong.class);
    }

    @Test
    void closeFloatsArePairedWhateverTheirOrder() {
        assertThat(Comparison.judge(
                        column("x", FIELD_TYPE_DOUBLE, "16777218", "16777216"),
                        column("x", FIELD_TYPE_DOUBLE, "16777216", "16777218"),
                        false))
                .isEqualTo(Verdict.SAME);
    }

    @Test
    void onlyFloatsHaveATolerance() {
        assertThat(Comparison.judge(
                        column("x", FIELD_TYPE_DOUBLE, "0.30000000000000004"),
                        column("x", FIELD_TYPE_DOUBLE, "0.3"),
                        false))
                .isEqualTo(Verdict.SAME);
        assertThat(Comparison.judge(
                        column("x", FIELD_TYPE_DOUBLE, "0.3000001"), column("x", FIELD_TYPE_DOUBLE, "0.3"), false))
                .isInstanceOf(Verdict.Wrong.class);
        assertThat(Comparison.judge(
                        column("x", FIELD_TYPE_NEWDECIMAL, "0.30"), column("x", FIELD_TYPE_NEWDECIMAL, "0.3"), false))
                .isInstanceOf(Verdict.Wrong.class);
    }

    @Test
    void anErrorIsARefusalUnlessTheReferenceGivesItsCode() {
        Reply unsupported = new Reply.Failure(9001, "0A000", "no");

        assertThat(Comparison.judge(new Reply.Failure(1062, "23000", "other words"), DUPLICATE, false))
                .isEqualTo(Verdict.SAME);
        assertThat(Comparison.judge(unsupported, DUPLICATE, false)).isEqualTo(new Verdict.Refused(9001, "no"));
        assertThat(Comparison.judge(unsupported, integers("1"), false)).isEqualTo(new Verdict.Refused(9001, "no"));
    }
}
