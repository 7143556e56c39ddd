package io.shardline.migration.verify.run;

import io.shardline.migration.table.Dataset;
import io.shardline.migration.verify.Comparison;
import io.shardline.migration.verify.Verifier;
import io.shardline.migration.verify.report.Outcome.Check;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives each table the ignored columns and the rules that are meant for it, and notices those that fit no table. */
final class Choices {
    private static final int UNKNOWN_COLUMN = 1054;
    private static final Pattern FOR_TABLE =
            Pattern.compile("\\s*([\\p{L}\\p{N}_$-]+)\\s*:(?!=)\\s*(.*)", Pattern.DOTALL);

    private final Request request;
    private final Verifier verifier;

    /** With the complaint for each. */
    private final Map<String, String> unused = new LinkedHashMap<>();

    Choices(Request request, Verifier verifier) {
        this.request = request;
        this.verifier = verifier;
        request.ignored()
                .forEach(column -> unused.put(column, "No table that is compared has the column '" + column + "'"));
        request.rules().forEach(rule -> unused.put(rule, "The rule '" + rule + "' fits no table that is compared"));
    }

    Comparison comparison(String table, Dataset source, Dataset target) throws InterruptedException {
        List<String> ignored = new ArrayList<>();
        for (String given : request.ignored()) {
            String column = given.startsWith(table + ".") ? given.substring(table.length() + 1) : given;
            if (source.schema().column(column) != null || target.schema().column(column) != null) {
                ignored.add(column);
                unused.remove(given);
            }
        }
        List<String> rules = new ArrayList<>();
        for (String given : request.rules()) {
            Matcher named = FOR_TABLE.matcher(given);
            boolean forOne = named.matches();
            String rule = forOne ? named.group(2) : given;
            if ((!forOne || named.group(1).equals(table)) && fits(rule, source, target, forOne)) {
                rules.add(rule);
                unused.remove(given);
            }
        }
        return new Comparison(Check.TABLE, table, source, target, ignored, rules);
    }

    private boolean fits(String rule, Dataset source, Dataset target, boolean must) throws InterruptedException {
        try {
            verifier.validate(source, rule);
            verifier.validate(target, rule);
            return true;
        } catch (SQLException e) {
            if (must || e.getErrorCode() != UNKNOWN_COLUMN) {
                throw new VerifyException("The rule '" + rule + "' does not work: " + e.getMessage());
            }
            return false;
        }
    }

    void requireAllUsed() {
        if (!unused.isEmpty()) {
            throw new VerifyException(unused.values().iterator().next());
        }
    }
}
