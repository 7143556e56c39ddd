package io.shardline.routing.metadata;

import com.google.common.base.CharMatcher;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.scan.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a WHERE clause plainly demands of the names in one table of information_schema. Tools ask about one table at a
 * time, and a server opens every table that it is not told to leave out.
 */
final class NameFilter {
    private static final Set<String> ENDS =
            Functions.words("EXCEPT GROUP HAVING INTERSECT LIMIT ORDER SELECT UNION WINDOW )");
    private static final Set<String> NOT_CONJUNCTIONS = Functions.words("BETWEEN CASE OR XOR || :=");

    private final Tokens tokens;
    private final String alias;
    private final @Nullable String currentDatabase;
    private final List<Span> conjuncts = new ArrayList<>();

    NameFilter(Tokens tokens, TableName table, @Nullable String currentDatabase) {
        int aliasAt = table.aliasAt(tokens);
        this.tokens = tokens;
        this.alias = aliasAt < 0 ? table.name() : tokens.name(aliasAt);
        this.currentDatabase = currentDatabase;
        int end = Syntax.find(
                tokens, new Span(table.to(), tokens.count()), i -> ENDS.contains(Syntax.keyword(tokens, i)));
        int where = Syntax.find(tokens, new Span(table.to(), end), i -> tokens.is(i, "WHERE"));
        Span condition = new Span(Math.min(where + 1, end), end);
        if (Syntax.find(tokens, condition, i -> NOT_CONJUNCTIONS.contains(Syntax.keyword(tokens, i))) == end) {
            for (int from = condition.from(); from < end; ) {
                int and = Syntax.find(tokens, new Span(from, end), i -> tokens.is(i, "AND"));
                boolean enclosed = tokens.is(from, "(") && tokens.closing(from) == and - 1;
                conjuncts.add(enclosed ? new Span(from + 1, and - 1) : new Span(from, and));
                from = and + 1;
            }
        }
    }

    /** False only for names that no row of the result can have in this column. */
    Predicate<String> on(String column) {
        Predicate<String> all = name -> true;
        for (Span conjunct : conjuncts) {
            boolean qualified = tokens.is(conjunct.from() + 1, ".");
            int name = conjunct.from() + (qualified ? 2 : 0);
            if (tokens.kind(name).isName()
                    && tokens.name(name).equalsIgnoreCase(column)
                    && (!qualified || tokens.name(conjunct.from()).equals(alias))) {
                String value = value(new Span(Math.min(name + 2, conjunct.to()), conjunct.to()));
                if (value != null && tokens.is(name + 1, "=")) {
                    // A server looks such a name up as a file, so here too case matters.
                    all = all.and(candidate -> candidate.equals(value)
                            || (candidate.equals(Names.INFORMATION_SCHEMA) && candidate.equalsIgnoreCase(value)));
                } else if (value != null && tokens.is(name + 1, "LIKE")) {
                    all = all.and(candidate -> mayMatch(candidate, value));
                }
            }
        }
        return all;
    }

    private @Nullable String value(Span span) {
        if (span.length() == 1 && tokens.kind(span.from()) == TokenKind.STRING) {
            return tokens.name(span.from());
        }
        SessionReference reference = span.length() == 3 ? SessionReference.at(tokens, span.from()) : null;
        return reference != null && reference.value() == SessionValue.DATABASE ? currentDatabase : null;
    }

    /** Compares the pattern up to its first {@code %}. Outside ASCII only the server knows which letters are alike. */
    private static boolean mayMatch(String name, String pattern) {
        if (!CharMatcher.ascii().matchesAllOf(name + pattern) || name.indexOf('\\') >= 0) {
            return true;
        }
        String plain = pattern.replace("\\", "");
        int at = 0;
        for (; at < plain.length() && plain.charAt(at) != '%'; at++) {
            if (at == name.length() || (plain.charAt(at) != '_' && !name.regionMatches(true, at, plain, at, 1))) {
                return false;
            }
        }
        return at < plain.length() || at == name.length();
    }
}
