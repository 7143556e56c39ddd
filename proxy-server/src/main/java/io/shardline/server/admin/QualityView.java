package io.shardline.server.admin;

import static io.shardline.server.admin.Column.decimal;
import static io.shardline.server.admin.Column.text;
import static io.shardline.server.admin.Column.utc;
import static io.shardline.server.admin.Column.whole;

import io.shardline.catalog.quality.Measure;
import io.shardline.server.quality.Verdict;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The results of the quality checks. */
final class QualityView {
    static final View<Verdict> CHECKS = View.awaiting(
            "QUALITY CHECKS",
            "Each quality check's last result and its limit, or why it cannot run",
            sources -> sources.quality()
                    .refresh()
                    .thenApplyAsync(sampled -> sources.quality().verdicts(), sources.workers()),
            List.of(
                    text("Db", Verdict::database),
                    text("Table", each -> each.rule().table()),
                    text("Check", each -> each.check().name()),
                    text("State", Verdict::state),
                    decimal("Percent", each -> measured(each, measure -> 100 * measure.share(each.check()))),
                    decimal("Limit_percent", each -> 100 * each.check().limit().doubleValue()),
                    whole("Rows", each -> measured(each, Measure::rows)),
                    whole("Found_rows", each -> measured(each, Measure::found)),
                    utc("Checked_utc", each -> measured(each, Measure::at)),
                    utc("Last_failed_utc", each -> each.result().failedAt()),
                    text("Detail", Verdict::detail)));

    private QualityView() {}

    private static <V> @Nullable V measured(Verdict verdict, Function<Measure, V> part) {
        Measure measure = verdict.result().measure();
        return measure == null ? null : part.apply(measure);
    }
}
